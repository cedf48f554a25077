"""Whatever happens to a transaction or a schema, every connection sees a replay of what was committed."""

import random
import sqlite3
from contextlib import suppress

from support import CREATE, DELETE, INSERT, Case, Statement, child, commit, inserts, members, planted, rows, run, value

FAILING = "INSERT INTO likes SELECT value, CASE WHEN value < ? THEN value END FROM json_each(?)"
STATS = "SELECT ones FROM dbmf_stats('likes')"


def fail_after(db: sqlite3.Connection, count: int) -> None:
    """A statement that inserts `count` rows and then fails."""
    try:
        db.execute(FAILING, (count, str(list(range(count + 1)))))
    except sqlite3.IntegrityError:
        return
    raise AssertionError("the statement succeeded")


def random_change(rng: random.Random) -> list[Statement]:
    (pair,) = planted(1, rng.getrandbits(32))
    choices: list[tuple[int, list[Statement]]] = [
        (30, [(INSERT, pair)]),
        (12, inserts(planted(rng.choice((40, 400)), rng.getrandbits(32)))),
        (15, [(DELETE, pair)]),
        (3, [("DELETE FROM likes WHERE user = ?", pair[:1])]),
        (3, [("DELETE FROM likes WHERE item = ?", pair[1:])]),
        (2, [("DELETE FROM likes WHERE (user + item) % 7 = ? % 7", pair[1:])]),
        (2, [("UPDATE OR IGNORE likes SET item = ? WHERE item = ? + 1", pair)]),
        (2, [("SELECT dbmf_remove_row('likes', ?), dbmf_remove_column('likes', ?)", pair)]),
        (3, [("SELECT dbmf_refine('likes', ?)", (rng.choice((50, 10**9)),))]),
        (1, [("SELECT dbmf_fit('likes', 'budget=20000')", ())]),
        (1, [("SELECT dbmf_purge('likes')", ())]),
        (1, [("SELECT dbmf_rebuild('likes')", ())]),
        (
            2,
            [
                (
                    "SELECT dbmf_set('likes', ?)",
                    (rng.choice(("policy=online", "policy=adaptive", "rank=6", "rank=auto")),),
                )
            ],
        ),
    ]
    return rng.choices([change for _, change in choices], [weight for weight, _ in choices])[0]


class Transactions(Case):
    def test_a_rollback_and_another_history_of_the_same_length(self) -> None:
        history = self.fill()
        run(self.db, [("BEGIN", ()), *inserts(planted(300, seed=1)), (STATS, ()), ("ROLLBACK", ())])
        history += inserts(planted(300, seed=2))
        commit(self.open(), history[-300:])
        self.assert_replay(history, self.db, self.open())

    def test_a_failed_statement_leaves_the_rest_of_its_transaction(self) -> None:
        history = self.fill()
        for count in (3, 20_000):
            fail_after(self.db, count)
            history += [(INSERT, (count, 500)), (INSERT, (count, 501))]
            run(self.db, [("BEGIN", ()), history[-2]])
            fail_after(self.db, count)
            run(self.db, [history[-1], ("COMMIT", ())])
            self.assert_replay(history, self.db, self.open())

    def test_or_fail_keeps_the_rows_before_the_failure(self) -> None:
        history = self.fill()
        self.refuses("INSERT OR FAIL INTO likes VALUES (500, 1), (NULL, 2), (500, 3)", "NULL")
        self.assert_replay([*history, (INSERT, (500, 1))], self.db, self.open())

    def test_a_savepoint_older_than_the_first_write(self) -> None:
        history = self.fill()
        self.db.executescript(
            """SAVEPOINT a; SAVEPOINT b; SAVEPOINT c; INSERT INTO likes VALUES (500, 1); ROLLBACK TO b;
            INSERT INTO likes VALUES (500, 2); ROLLBACK TO a; INSERT INTO likes VALUES (500, 3); RELEASE a"""
        )
        self.assert_replay([*history, (INSERT, (500, 3))], self.db, self.open())

    def test_a_savepoint_older_than_the_table(self) -> None:
        undone = f"{CREATE}; INSERT INTO likes VALUES (500, 1); ROLLBACK TO a"
        self.db.executescript(f"BEGIN; SAVEPOINT a; {undone}; COMMIT")
        self.db.executescript(f"BEGIN; SAVEPOINT a; {undone}; {CREATE}; INSERT INTO likes VALUES (1, 1); COMMIT")
        self.db.executescript(
            f"""BEGIN; INSERT INTO likes VALUES (2, 2); SAVEPOINT a; DROP TABLE likes; {undone};
            INSERT INTO likes VALUES (3, 3); COMMIT"""
        )
        self.assert_replay(inserts([(1, 1), (2, 2), (3, 3)]), self.db, self.open())

    def test_a_trigger_on_a_shadow_table_loses_no_write_in_silence(self) -> None:
        history = self.fill()
        self.db.executescript(
            """CREATE TABLE audit(x NOT NULL);
            CREATE TRIGGER watcher AFTER INSERT ON likes_log BEGIN INSERT INTO audit VALUES (new.position); END"""
        )
        run(self.db, [("BEGIN", ()), (INSERT, (500, 1))])
        fail_after(self.db, 3)
        self.refuses("COMMIT", "can only be rolled back")
        self.db.execute(INSERT, (500, 2))
        self.assert_replay([*history, (INSERT, (500, 2))], self.db, self.open())

    def test_random_mixes(self) -> None:
        for seed in range(6):
            with self.subTest(seed=seed):
                self.path = self.folder / f"{seed}.db"
                self.mix(random.Random(seed), ("WAL", "DELETE")[seed % 2])

    def mix(self, rng: random.Random, journal_mode: str) -> None:
        connections = [self.open() for _ in range(3)]
        connections[0].executescript(f"PRAGMA journal_mode = {journal_mode}; {CREATE}")
        history: list[Statement] = []
        for _ in range(25):
            db = rng.choice(connections)
            # The length of the history at each open savepoint.
            marks = [len(history)]
            db.execute("SAVEPOINT s0")
            for _ in range(rng.randrange(14)):
                level, step = rng.randrange(len(marks)), rng.randrange(12)
                if step == 0:
                    db.execute(f"SAVEPOINT s{len(marks)}")
                    marks.append(len(history))
                elif step == 1:
                    db.execute(f"ROLLBACK TO s{level}")
                    del history[marks[level] :], marks[level + 1 :]
                elif step == 2 and level > 0:
                    db.execute(f"RELEASE s{level}")
                    del marks[level:]
                elif step == 3:
                    fail_after(db, 5)
                elif step == 4:
                    self.assert_recount(db)
                elif step == 5:
                    name = f"other{rng.getrandbits(32)}"
                    run(db, [(f"CREATE TABLE {name}(x)", ()), (f"ALTER TABLE {name} ADD COLUMN y", ())])
                else:
                    change = random_change(rng)
                    run(db, change)
                    history += change
            if rng.random() < 0.2:
                db.execute("ROLLBACK")
                del history[marks[0] :]
            else:
                db.execute("COMMIT")
            self.assertEqual(members(rng.choice(connections)), members(rng.choice(connections)))
        self.assert_replay(history, *connections, self.open())


class Schemas(Case):
    def steps_of_stats(self, table: str) -> int:
        steps: list[None] = []
        self.db.set_progress_handler(lambda: steps.append(None), 1)
        rows(self.db, "SELECT * FROM dbmf_stats(?)", table)
        self.db.set_progress_handler(None, 1)
        return len(steps)

    def test_the_model_outlives_changes_of_schema(self) -> None:
        history, other = self.fill(), self.open()
        members(other)
        for db, sql, table in (
            (self.db, "CREATE TABLE a(x); ALTER TABLE a RENAME TO b", "likes"),
            (other, "DROP TABLE b", "likes"),
            (self.db, "VACUUM", "likes"),
            (other, "VACUUM", "likes"),
            (self.db, "ALTER TABLE likes RENAME TO loves", "loves"),
        ):
            db.executescript(sql)
            # Loading the model again would take several steps for each of the thousand cells.
            self.assertLess(self.steps_of_stats(table), 1000, sql)
            history.append((INSERT, (len(history), 1)))
            db.execute(INSERT.replace("likes", table), history[-1][1])
            self.assert_replay(history, self.db, other, self.open(), table=table)

    def test_renames_inside_a_transaction(self) -> None:
        history = self.fill() + inserts(planted(2000, seed=1))
        run(self.db, [("BEGIN", ()), *history[1500:]])
        for sql in (
            "SAVEPOINT a",
            "ALTER TABLE likes RENAME TO undone",
            "INSERT INTO undone VALUES (500, 1)",
            "ROLLBACK TO a",
            "INSERT INTO likes VALUES (500, 2)",
            "ALTER TABLE likes RENAME TO loves",
            "CREATE VIRTUAL TABLE likes USING dbmf(a TEXT, b TEXT, rank=1)",
            "INSERT INTO likes SELECT * FROM loves",
            "INSERT INTO loves VALUES (500, 3)",
            "COMMIT",
        ):
            self.db.execute(sql)
        self.assert_replay(history + inserts([(500, 2), (500, 3)]), self.db, self.open(), table="loves")
        self.assert_recount(self.open())

    def test_another_connection_replaces_the_table(self) -> None:
        self.fill()
        members(self.db)
        history = inserts(planted(1500, seed=1))
        commit(self.open(), [("DROP TABLE likes", ()), (CREATE, ()), *history])
        self.assert_replay(history, self.db)

    def test_copies_of_a_database_go_their_own_ways(self) -> None:
        history = self.fill()
        self.db.execute("VACUUM INTO ?", (str(self.folder / "copy.db"),))
        self.db.execute("ATTACH ? AS copy", (str(self.folder / "copy.db"),))
        commit(self.db, [(INSERT, (500, 1)), ("INSERT INTO copy.likes VALUES (500, 2)", ())])
        self.assert_replay([*history, (INSERT, (500, 1))], self.db)
        self.assert_replay([*history, (INSERT, (500, 2))], self.db, table="copy.likes")


class Processes(Case):
    def test_a_writer_in_another_process(self) -> None:
        history = self.fill()
        for seed, mode in enumerate(("DELETE", "WAL"), 1):
            self.db.execute(f"PRAGMA journal_mode = {mode}")
            # The long one passes a checkpoint.
            for count in (1, 1200):
                with child(f"run(db, inserts(planted({count}, {seed}, 30)))", self.path) as writer:
                    self.assertEqual(writer.wait(), 0)
                history += inserts(planted(count, seed, 30))
                self.assert_replay(history, self.db)

    def test_a_reader_keeps_its_snapshot_across_a_checkpoint(self) -> None:
        history, reader = self.fill(), self.open()
        self.db.execute("PRAGMA journal_mode = WAL")
        run(reader, [("BEGIN", ()), ("SELECT count(*) FROM likes", ())])
        commit(self.db, inserts(planted(3000, seed=1)))
        self.assert_replay(history, reader)
        reader.execute("COMMIT")
        self.assert_replay(history + inserts(planted(3000, seed=1)), reader)

    def test_a_writer_killed_in_a_transaction(self) -> None:
        script = """
db.execute("PRAGMA cache_size = 2")
commit(db, inserts(planted(50, 1)))
run(db, [("BEGIN", ()), *inserts(planted(30_000, 2, 300)), ("SELECT dbmf_purge('likes')", ())])
print("written", flush=True)
sys.stdin.read()"""
        history = self.fill() + inserts(planted(50, 1))
        for mode, journal in (("DELETE", "journal"), ("WAL", "wal")):
            self.db.execute(f"PRAGMA journal_mode = {mode}")
            members(self.db)
            with child(script, self.path) as writer:
                assert writer.stdout
                self.assertEqual(writer.stdout.readline(), "written\n")
                writer.kill()
            self.assertGreater(self.path.with_name(f"test.db-{journal}").stat().st_size, 10_000)
            self.assert_replay(history, self.db, self.open())

    def test_readers_never_write(self) -> None:
        history = self.fill() + inserts(planted(900, seed=1))
        run(self.db, history[1500:])
        before = self.path.read_bytes()
        read_only = self.open(f"file:{self.path}?mode=ro")
        self.assert_replay(history, read_only, self.open())
        self.assertEqual(len(rows(read_only, "SELECT * FROM dbmf_recommend('likes', 1)")), 10)
        self.refuses("INSERT INTO likes VALUES (500, 1)", "readonly", db=read_only)
        self.refuses("SELECT dbmf_fit('likes')", "readonly", db=read_only)
        self.assert_replay(history, read_only)
        self.assertEqual(self.path.read_bytes(), before)

    def test_a_commit_that_finds_the_database_busy_can_be_tried_again(self) -> None:
        history, reader = self.fill() + inserts(planted(2000, seed=1)), self.open()
        run(reader, [("BEGIN", ()), (STATS, ())])
        run(self.db, [("PRAGMA busy_timeout = 0", ()), ("BEGIN", ()), *history[1500:-1]])
        self.refuses("COMMIT", "locked")
        reader.execute("COMMIT")
        run(self.db, [history[-1], ("COMMIT", ())])
        self.assert_replay(history, self.db, reader, self.open())

    def test_a_full_disk(self) -> None:
        history = self.fill()
        self.db.execute(f"PRAGMA max_page_count = {value(self.db, 'PRAGMA page_count') + 2}")
        with self.assertRaisesRegex(sqlite3.OperationalError, "full"):
            commit(self.db, inserts(planted(20_000, 1, 300)))
        with suppress(sqlite3.OperationalError):
            self.db.execute("ROLLBACK")
        self.assert_replay(history, self.db, self.open())

    def test_one_row_commits_write_little_and_the_log_stays_short(self) -> None:
        self.fill()
        before = self.db.total_changes
        run(self.db, inserts((user, 1) for user in range(1000, 4000)))
        # Its own row, a cell, an entry of the log, and that entry's removal by a checkpoint.
        self.assertLess(self.db.total_changes - before, 4.1 * 3000)
        self.assertLessEqual(value(self.db, "SELECT count(*) FROM likes_log"), 1000)


class Memory(Case):
    def test_a_hard_heap_limit(self) -> None:
        # The limit holds for a whole process, and the pragma can only lower it.
        script = """
db.execute("PRAGMA cache_size = 20")
db.execute(f"PRAGMA hard_heap_limit = {sys.argv[2]}")
for seed in range(8):
    try:
        commit(db, inserts(planted(2500, seed, 2000)))
        print("committed", seed)
        print("factors", seed, value(db, "SELECT sum(factor * key) FROM dbmf_members('likes')"))
    except MemoryError:
        db.rollback()"""
        outcomes = set()
        for limit in (400_000, 900_000, 1_500_000, 50_000_000):
            self.path = self.folder / f"{limit}.db"
            self.db, replay = self.open(), self.open(":memory:")
            history = self.fill()
            commit(replay, [(CREATE, ()), *history])
            with child(script, self.path, limit) as writer:
                lines = [line.split() for line in writer.communicate()[0].splitlines()]
            self.assertEqual(writer.returncode, 0)
            for word, seed, *seen in lines:
                if word == "committed":
                    history += inserts(planted(2500, int(seed), 2000))
                    commit(replay, history[-2500:])
                else:
                    self.assertEqual(int(seen[0]), value(replay, "SELECT sum(factor * key) FROM dbmf_members('likes')"))
            self.assert_replay(history, self.db)
            outcomes.add(tuple(sum(line[0] == word for line in lines) for word in ("committed", "factors")))
        self.assertIn((8, 8), outcomes)
        self.assertTrue(any(commits > reads for commits, reads in outcomes), "writes go on where the model has no room")

    def test_the_model_of_a_detached_table_is_freed(self) -> None:
        script = """
db.execute("PRAGMA hard_heap_limit = 3000000")
for i in range(100):
    db.execute(f"ATTACH ? AS shop{i}", (sys.argv[2],))
    assert value(db, "SELECT bytes FROM dbmf_stats('likes')") > 100_000
    db.execute(f"DETACH shop{i}")"""
        self.db.execute(CREATE)
        commit(self.db, inserts(planted(1500, size=300)))
        with child(script, ":memory:", self.path) as reader:
            self.assertEqual(reader.wait(), 0)
