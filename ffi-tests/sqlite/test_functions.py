"""Queries, recommendations and commands."""

import json
import sqlite3
import threading
import time

from support import CREATE, DELETE, INSERT, Case, column, commit, inserts, members, planted, rows, value

BLOCKS = [
    (user, f"{group}{item}")
    for first, group in ((0, "a"), (10, "b"))
    for user in range(first, first + 10)
    for item in range(5)
]


class Queries(Case):
    def test_factors_and_covering_agree_with_the_members(self) -> None:
        self.fill()
        ones, everyone = set(rows(self.db, "SELECT * FROM likes")), members(self.db)
        factors = rows(self.db, "SELECT factor, rows, columns, ones, density FROM dbmf_factors('likes')")
        self.assertEqual(len(factors), 4)
        cells = {}
        for factor, *sizes in factors:
            users, items = ([key for *of, key in everyone if of == [factor, side]] for side in ("row", "column"))
            cells[factor] = {(user, item) for user in users for item in items}
            inside = len(cells[factor] & ones)
            self.assertEqual(sizes, [len(users), len(items), inside, inside / len(cells[factor])])
        self.assertCountEqual(
            rows(self.db, "SELECT factor, user, item FROM likes, dbmf_covering('likes', user, item)"),
            [(factor, *cell) for factor in cells for cell in cells[factor] & ones],
        )

    def test_lookups_give_what_a_filter_would(self) -> None:
        self.fill()
        self.db.execute("CREATE TABLE copy(factor INTEGER, side TEXT, key)")
        self.db.execute("INSERT INTO copy SELECT * FROM dbmf_members('likes')")
        factor, _, key = members(self.db)[0]
        for condition in (
            f"key = {key}",
            f"key IN ({key}, '{key}', {key}.0, 'x', 17) AND side = 'row'",
            f"factor = {factor}",
            f"factor = '{factor}'",
            f"factor = {factor} AND key = {key}",
            f"factor = {factor} OR key = 31 OR key = 46",
            "key IN (SELECT user FROM likes WHERE item = 16)",
        ):
            wanted = rows(self.db, f"SELECT * FROM copy WHERE {condition}")
            self.assertTrue(wanted, condition)
            self.assertCountEqual(rows(self.db, f"SELECT * FROM dbmf_members('likes') WHERE {condition}"), wanted)

    def test_each_works_as_the_first_statement_on_an_attached_database(self) -> None:
        self.fill()
        calls = ["stats(?)", "options(?)", "factors(?)", "members(?)", "covering(?, 16, 16)", "recommend(?, 1)"]
        for call in [*calls, "recommend_for(?, '[1, 2]')", "fold_in(?, (SELECT json_group_array(item) FROM likes))"]:
            wanted = rows(self.open(), f"SELECT * FROM dbmf_{call}", "likes")
            self.assertTrue(wanted, call)
            for name in ("likes", "shop.LIKES"):
                other = self.open(":memory:")
                other.execute("ATTACH ? AS shop", (str(self.path),))
                self.assertEqual(rows(other, f"SELECT * FROM dbmf_{call}", name), wanted)

    def test_a_name_follows_the_schema(self) -> None:
        self.db.execute("ATTACH ':memory:' AS other")
        for count, schema in enumerate(("other", "main", "temp"), 1):
            self.db.execute(CREATE.replace("likes", f"{schema}.likes"))
            commit(self.db, inserts((i, i) for i in range(count)))
            self.assertEqual(value(self.db, f"SELECT ones FROM dbmf_stats('likes') -- {schema}"), count)
        names = "SELECT ones FROM (VALUES ('main.likes'), ('other.likes'), ('likes')), dbmf_stats(column1)"
        self.assertEqual(column(self.db, names), [2, 1, 3])
        self.db.executescript("DROP TABLE temp.likes; DROP TABLE main.likes")
        self.assertEqual(value(self.db, "SELECT ones FROM dbmf_stats('likes')"), 1)
        self.db.execute("DETACH other")
        self.refuses("SELECT ones FROM dbmf_stats('likes')", "no dbmf table is named 'likes'")

    def test_wrong_calls_are_refused(self) -> None:
        self.fill(50)
        self.db.executescript(
            """CREATE TABLE plain(x); CREATE TABLE lookalike AS SELECT 1 AS dbmf_link;
            CREATE VIEW circle AS SELECT 1 AS dbmf_link FROM dbmf_stats('circle');
            CREATE VIEW writer AS SELECT dbmf_refine('likes');"""
        )
        for name in ("missing", "plain", "lookalike", "circle", "no.likes", "", "dbmf_stats"):
            self.refuses("SELECT * FROM dbmf_stats(?)", "no dbmf table is named", name)
            self.refuses("SELECT dbmf_refine(?)", "no dbmf table is named", name)
        for sql, message in {
            "* FROM writer": "unsafe use of dbmf_refine",
            "* FROM dbmf_stats": r"call it as dbmf_stats\(table\)",
            "* FROM dbmf_stats(NULL)": "a table's name",
            "* FROM dbmf_recommend('likes')": "call it as",
            "* FROM dbmf_recommend('likes', NULL)": "cannot be NULL",
            "* FROM dbmf_recommend('likes', 'ann')": "INTEGER column",
            "* FROM dbmf_recommend('likes', 1, -1)": "whole number from 0",
            "* FROM dbmf_fold_in('likes', '1, 2')": "JSON array",
            "* FROM dbmf_fold_in('likes', '{\"a\": 1}')": "JSON array",
            "* FROM dbmf_fold_in('likes', '[[1]]')": "JSON array",
            "* FROM dbmf_fold_in('likes', '[null]')": "cannot be NULL",
            "dbmf_fit()": "call it as",
            "dbmf_fit('likes', 'rank=3')": 'unknown option "rank"',
            "dbmf_fit('likes', 'tau=1.5')": "at most 1",
            "dbmf_fit('likes', 'method=panda, tau=0.5')": "need method=asso",
            "dbmf_fit('likes', 'method=asso, time_limit=1')": "need method=search",
            "dbmf_fit('likes', 5)": "as text",
            "dbmf_set('likes', 'miss_cost=1001')": "from 1 to 1,000",
            "dbmf_refine('likes', 0)": "above 0",
            "dbmf_remove_row('likes', NULL)": "cannot be NULL",
        }.items():
            self.refuses(f"SELECT {sql}", message)
        self.assert_recount(self.db)


class Recommendations(Case):
    def setUp(self) -> None:
        super().setUp()
        self.db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user, item TEXT, rank=2)")
        commit(self.db, [(INSERT, pair) for pair in BLOCKS])
        self.db.execute("SELECT dbmf_fit('likes')")
        self.factor = value(self.db, "SELECT factor FROM dbmf_members('likes') WHERE key = 'b0'")

    def top(self, user: int, count: int) -> list[str]:
        return sorted(column(self.db, "SELECT key FROM dbmf_recommend('likes', ?, ?)", user, count))

    def test_they_follow_the_newest_event(self) -> None:
        self.assertEqual(len(self.top(99, 10**12)), 10)
        self.assertEqual(self.top(99, 0), [])
        self.db.execute(INSERT, (99, "b0"))
        self.assertEqual(self.top(99, 4), ["b1", "b2", "b3", "b4"])
        (factors,) = column(self.db, "SELECT factors FROM dbmf_recommend('likes', 99, 1)")
        self.assertEqual(json.loads(factors), [self.factor])
        scores = column(self.db, "SELECT score FROM dbmf_recommend('likes', 99)")
        self.assertEqual(scores, sorted(scores, reverse=True))

    def test_a_deleted_column_is_never_returned(self) -> None:
        self.db.execute("SELECT dbmf_set('likes', 'policy=online')")
        self.assertIn("b1", self.top(99, 10))
        commit(self.db, [(DELETE, pair) for pair in BLOCKS if pair[1] == "b1"])
        self.assertNotIn("b1", self.top(99, 10))

    def test_in_a_join(self) -> None:
        self.db.execute("INSERT INTO likes VALUES (98, 'a1'), (99, 'b1')")
        sql = "SELECT column1, substr(key, 1, 1) FROM dbmf_recommend('likes', column1, 2), (VALUES (98), (99))"
        self.assertCountEqual(rows(self.db, sql), [(98, "a"), (98, "a"), (99, "b"), (99, "b")])

    def test_fold_in_changes_nothing(self) -> None:
        before, basket = self.path.read_bytes(), '["b0", "b1", "b2", "b3", "new"]'
        self.assertEqual(rows(self.db, "SELECT * FROM dbmf_fold_in('likes', ?)", basket), [(self.factor, 3, 4, 5)])
        self.assertEqual(column(self.db, "SELECT key FROM dbmf_recommend_for('likes', ?, 1)", basket), ["b4"])
        self.assertEqual(len(rows(self.db, "SELECT key FROM dbmf_recommend_for('likes', '[]')")), 10)
        self.assertEqual(self.path.read_bytes(), before)


class Commands(Case):
    def error(self) -> int:
        return int(value(self.open(), "SELECT error FROM dbmf_stats('likes')"))

    def test_each_method_fits(self) -> None:
        self.db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user, item, rank=5, policy=online)")
        commit(self.db, inserts(planted(4000)))
        ones = self.error()
        for options in ("method=panda", "method=mdl", "tau=.6, candidates=columns", "budget=900000", "time_limit=0.05"):
            error = value(self.db, "SELECT dbmf_fit('likes', ?)", options)
            self.assertLess(error, 0.7 * ones, options)
            self.assertEqual(error, self.error())
            self.assert_recount(self.db)

    def test_refine_says_when_it_is_done(self) -> None:
        self.fill()
        self.db.execute("SELECT dbmf_fit('likes'), dbmf_set('likes', 'policy=online')")
        self.db.execute("DELETE FROM likes WHERE (user + item) % 3 AND user < 40")
        before = self.error()
        self.assertEqual(value(self.db, "SELECT dbmf_refine('likes', 1)"), 0)
        self.assertEqual(value(self.db, "SELECT dbmf_refine('likes')"), 1)
        self.assertLess(self.error(), before)
        self.assertEqual(members(self.open()), members(self.db))

    def test_set_changes_only_what_it_names(self) -> None:
        self.fill()
        self.db.execute("SELECT dbmf_set('likes', 'rank=2', 'miss_cost=3, effort=50')")
        self.refuses("SELECT dbmf_set('likes', 'rank=1, tiling=true')", "tiling|Tiling")
        for db in (self.db, self.open()):
            options: dict[str, str] = dict(rows(db, "SELECT * FROM dbmf_options('likes')"))
            self.assertEqual([options[name] for name in ("rank", "miss_cost", "effort", "seed")], ["2", "3", "50", "3"])
            self.assertEqual(rows(db, "SELECT rank, cost - 3 * missed - extra FROM dbmf_stats('likes')"), [(2, 0)])

    def test_removing_a_line(self) -> None:
        self.fill()
        for side, name in (("row", "user"), ("column", "item")):
            count = f"SELECT count(*) FROM likes WHERE +{name} = 16"
            self.assertEqual(value(self.db, count), value(self.db, f"SELECT dbmf_remove_{side}('likes', 16)"))
            self.assertEqual(rows(self.db, f"SELECT ({count}), dbmf_remove_{side}('likes', 16)"), [(0, 0)])
        self.assertEqual(rows(self.open(), "SELECT * FROM dbmf_members('likes') WHERE key = 16"), [])
        self.assert_recount(self.db)

    def test_purge_takes_a_deleted_key_out_of_the_file(self) -> None:
        self.db.execute("PRAGMA secure_delete = ON")
        self.db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user TEXT, item, rank=1, policy=online)")
        commit(self.db, [(INSERT, (user, item)) for user in ("ann", "bob", "secret") for item in range(5)])
        self.db.execute("SELECT dbmf_fit('likes')")
        commit(self.db, [(DELETE, ("secret", item)) for item in range(5)])
        self.assertIn(b"secret", self.path.read_bytes())
        self.assertEqual(value(self.db, "SELECT dbmf_purge('likes')"), 0)
        self.assertNotIn(b"secret", self.path.read_bytes())


class Interrupts(Case):
    def assert_interrupted(self, db: sqlite3.Connection, sql: str) -> None:
        """`sql` would run for minutes."""
        timer = threading.Timer(0.1, db.interrupt)
        timer.start()
        with self.assertRaisesRegex(sqlite3.OperationalError, "interrupted"):
            rows(db, sql)
        timer.join()

    def test_a_fit_stops_and_changes_nothing(self) -> None:
        history = self.fill()
        start = time.monotonic()
        self.assert_interrupted(self.db, "SELECT dbmf_fit('likes', 'time_limit=300')")
        self.assertLess(time.monotonic() - start, 100, "it ran to its time limit")
        self.assert_replay(history, self.db, self.open())

    def test_loading_and_replaying_stop_anywhere_and_go_on(self) -> None:
        history = self.fill() + inserts(planted(900, seed=1)) + [("SELECT dbmf_refine('likes')", ())]
        commit(self.db, history[1500:])
        wanted, reader, steps = members(self.db), self.open(), [0]

        def is_due() -> bool:
            steps[0] -= 1
            return steps[0] < 0

        # One connection is stopped ever later, so that each try starts from what the last one left.
        for allowed in range(1, 10**6):
            steps[0] = allowed if allowed < 200 else allowed**2 // 50
            reader.set_progress_handler(is_due, 1)
            try:
                self.assertEqual(members(reader), wanted)
                break
            except sqlite3.OperationalError as error:
                self.assertEqual(str(error), "interrupted")
        self.assertGreater(allowed, 100)
