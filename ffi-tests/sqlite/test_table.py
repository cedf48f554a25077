"""Declaring a table, its keys, and reading and writing its rows."""

import sqlite3
from contextlib import closing

from support import CREATE, DELETE, EXTENSION, INSERT, Case, column, commit, connect, members, planted, rows, run, value

VALUES: list[object] = [
    *(7, -7, 0, 2**63 - 1, -(2**63), 7.0, 7.5, 1e18, 1e19, -(2.0**63), float("inf")),
    *("7", " 7 ", "07", "7.0", "7.5", "1e3", "0x10", "7a", "", "9223372036854775808", "tea", "a\0b", "茶"),
    *("+7", "-7.", ".0", ".", "-", "+-7", "1e", "1e+2", "10E-1", "e1", "7 7", "\t7\n", "1e999", "nan", "inf"),
    *("9223372036854775807", "-9223372036854775808", "-9223372036854775809", "9007199254740993", "9007199254740993.0"),
    *(b"7", b"", None),
]


class Keys(Case):
    def test_values_are_converted_or_refused_as_by_a_strict_table(self) -> None:
        def outcome(sql: str, key: object) -> object:
            table = sql.split()[-3]
            try:
                self.db.execute(sql, (key,))
            except sqlite3.IntegrityError:
                return "refused"
            stored = rows(self.db, f"SELECT a, typeof(a), (SELECT count(*) FROM {table} WHERE a = ?) FROM {table}", key)
            self.db.execute(f"DELETE FROM {table}")
            return stored

        for kind in ("INTEGER", "TEXT"):
            self.db.execute(f"CREATE VIRTUAL TABLE ours_{kind} USING dbmf(a {kind}, b, rank=1)")
            self.db.execute(f"CREATE TABLE plain_{kind}(a {kind} NOT NULL, b INTEGER) STRICT")
            for verb in ("INSERT", "INSERT OR IGNORE", "INSERT OR FAIL", "REPLACE"):
                for key in VALUES:
                    with self.subTest(kind=kind, verb=verb, key=key):
                        ours, plain = (f"{verb} INTO {name}_{kind} SELECT ?,1" for name in ("ours", "plain"))
                        self.assertEqual(outcome(ours, key), outcome(plain, key))

    def test_refusals_name_the_cause(self) -> None:
        self.db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user, item TEXT, rank=1)")
        self.refuses("INSERT INTO likes VALUES (1, NULL)", 'column "item" cannot be NULL')
        self.refuses("INSERT INTO likes(item) VALUES ('a')", 'column "user" cannot be NULL')
        self.refuses("INSERT INTO likes VALUES ('a', 1)", 'cannot store TEXT value in INTEGER column "user"')
        self.refuses("INSERT INTO likes VALUES (1, ?)", "at most 65,536 bytes", "x" * 65537)
        self.refuses("INSERT INTO likes(user, item, dbmf_link) VALUES (1, 1, 1)", "cannot be written")
        self.assertEqual(rows(self.db, "SELECT * FROM likes"), [])

    def test_odd_keys_come_back_from_the_model(self) -> None:
        users, items = [0, -1, 2**63 - 1, -(2**63)], ["", "a\0b", "茶", "7", "07", "x" * 65536]
        for encoding in ("UTF-8", "UTF-16le"):
            path = self.folder / encoding
            db = self.open(path)
            db.execute(f"PRAGMA encoding = '{encoding}'")
            db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user, item TEXT, rank=1)")
            commit(db, [(INSERT, (user, item)) for user in users for item in items])
            for reader in (db, self.open(path)):
                for item in items:
                    self.assertCountEqual(column(reader, "SELECT user FROM likes WHERE item = ?", item), users)
            db.execute("SELECT dbmf_fit('likes')")
            self.assertCountEqual(column(self.open(path), "SELECT key FROM dbmf_members('likes')"), [*users, *items])


class Declarations(Case):
    def test_every_option_reaches_the_model(self) -> None:
        options = {"rank": "auto", "max_rank": "9", "policy": "online", "effort": "250", "miss_cost": "3"}
        options |= {"extra_cost": "2", "tiling": "true", "refine_every": "50", "seed": str(2**64 - 1)}
        text = ", ".join(f"{name.upper()} = '{setting}'" for name, setting in options.items())
        self.db.execute(f"CREATE VIRTUAL TABLE likes USING dbmf(user INT, item text, {text})")
        self.assertEqual(dict(rows(self.open(), "SELECT * FROM dbmf_options('likes')")), options)

    def test_bad_declarations_are_refused_and_leave_nothing(self) -> None:
        for arguments, message in {
            "": "two key columns",
            "a": "two key columns",
            "a, rank=3": "two key columns",
            "a, a": "duplicate column",
            "a REAL, b": "INTEGER or TEXT, not REAL",
            "a, b, c": 'unknown option "c"',
            "a, b, rnak=3": 'unknown option "rnak"; the options are rank, ',
            "a, b, rank=0": "rank= takes auto or a whole number",
            "a, b, rank=-1": "rank= takes",
            "a, b, rank": "rank= takes",
            "a, b, rank=4294967297": "rank= takes",
            "a, b, rank=5000": "from 1 to 4,096",
            "a, b, rank=3, max_rank=4": "needs rank=auto",
            "a, b, policy=lazy": "adaptive or online",
            "a, b, effort=0": "effort= takes",
            "a, b, seed=18446744073709551616": "seed= takes",
        }.items():
            self.refuses(f"CREATE VIRTUAL TABLE t USING dbmf({arguments})", message)
        self.assertEqual(rows(self.db, "SELECT name FROM sqlite_schema"), [])

    def test_names_are_quoted(self) -> None:
        name, quoted = "a \"b\".'c' @log %s;--", '"a ""b"".\'c\' @log %s;--"'
        self.db.execute('ATTACH \':memory:\' AS "x""y"')
        self.db.execute(f'CREATE VIRTUAL TABLE "x""y".{quoted} USING dbmf("se""lect=" TEXT, [order by], rank=1)')
        self.db.execute(f'INSERT INTO {quoted}("se""lect=", "order by") VALUES (\'a\', 1)')
        for spelling in (name, f'x"y.{name}'):
            self.assertEqual(rows(self.db, "SELECT dbmf_fit(?1), ones FROM dbmf_stats(?1)", spelling), [(0, 1)])
        self.db.execute(f'ALTER TABLE {quoted} RENAME TO "it\'s"')
        self.assertEqual(value(self.db, "SELECT ones FROM dbmf_stats('it''s')"), 1)
        self.db.execute('DROP TABLE "it\'s"')
        self.assertEqual(rows(self.db, 'SELECT name FROM "x""y".sqlite_schema'), [])

    def test_loading_twice_changes_nothing(self) -> None:
        self.db.execute(CREATE)
        run(self.db, [("BEGIN", ()), (INSERT, (1, 1))])
        self.db.load_extension(EXTENSION)
        self.assertEqual(value(self.db, "SELECT ones FROM dbmf_stats('likes')"), 1)


class Rows(Case):
    def test_statements_act_as_on_a_plain_table(self) -> None:
        self.fill()
        plain = self.enterContext(closing(connect()))
        plain.execute("CREATE TABLE likes(user INTEGER, item INTEGER, PRIMARY KEY(user, item)) WITHOUT ROWID")
        plain.executemany("INSERT OR IGNORE INTO likes VALUES (?, ?)", planted(1500))
        for sql in [
            "SELECT * FROM likes WHERE user = '7' AND item IN (1, 2, 3.0, '4', 4, 'x', NULL)",
            "SELECT * FROM likes WHERE user = 3 OR item = 5",
            "SELECT * FROM likes WHERE item IS 16 AND user > 9",
            "SELECT * FROM likes WHERE user = 1 AND user = 2",
            "SELECT * FROM likes WHERE item = 2.5 OR user IS NULL",
            "SELECT * FROM likes WHERE user IN (9, 2, 5) ORDER BY user, item LIMIT 20",
            "SELECT * FROM likes ORDER BY user DESC, item LIMIT 20",
            "SELECT DISTINCT user FROM likes",
            "SELECT item, count(*) FROM likes GROUP BY item",
            "SELECT c.item FROM likes a JOIN likes b USING (item) JOIN likes c ON c.user = b.user WHERE a.user = 1",
            "DELETE FROM likes WHERE user = 3 OR item = 5",
            "DELETE FROM likes WHERE (user, item) IN (VALUES (1, 1), (1, 2), (2, 1), (2, 2))",
            "DELETE FROM likes WHERE user + item = 30",
            "UPDATE likes SET user = 500 WHERE user = 7",
            "UPDATE likes SET item = item WHERE user = 8",
            "UPDATE OR IGNORE likes SET user = 9 WHERE user = 10",
            "UPDATE OR REPLACE likes SET item = 11 WHERE item = 12",
            "INSERT INTO likes SELECT user + 1000, item FROM likes WHERE user < 20",
            "DELETE FROM likes",
        ]:
            with self.subTest(sql=sql):
                self.assertEqual(sorted(rows(self.db, sql)), sorted(rows(plain, sql)))
                self.assertEqual(rows(self.db, "SELECT * FROM likes"), rows(plain, "SELECT * FROM likes"))
                self.assert_recount(self.db)

    def test_an_update_onto_another_row_is_refused(self) -> None:
        self.db.executescript(f"{CREATE}; INSERT INTO likes VALUES (1, 1), (1, 2)")
        self.refuses("UPDATE likes SET item = item + 1", "UNIQUE constraint failed")
        self.assertEqual(rows(self.db, "SELECT * FROM likes"), [(1, 1), (1, 2)])

    def test_another_collation_is_respected(self) -> None:
        self.db.execute("CREATE VIRTUAL TABLE t USING dbmf(a TEXT, b TEXT, rank=1)")
        self.db.execute("INSERT INTO t VALUES ('Ann', 'Tea'), ('ann', 'tea')")
        self.assertEqual(value(self.db, "SELECT count(*) FROM t WHERE a = 'ANN' COLLATE NOCASE"), 2)
        self.assertEqual(value(self.db, "SELECT count(*) FROM t WHERE b = 'tea'"), 1)

    def test_a_duplicate_changes_no_byte(self) -> None:
        history = self.fill()
        before = self.path.read_bytes()
        run(self.db, history[:5])
        commit(self.db, [*history, ("INSERT OR ABORT INTO likes VALUES (?, ?)", history[0][1]), (DELETE, (-1, -1))])
        self.assertEqual(self.path.read_bytes(), before)

    def test_lookups_and_deletes_do_not_scan(self) -> None:
        self.db.execute(CREATE)
        commit(self.db, [(INSERT, (i // 4, i % 5000)) for i in range(20_000)])
        steps: list[None] = []
        self.db.set_progress_handler(lambda: steps.append(None), 1)
        for verb in ("SELECT *", "DELETE"):
            for condition in ("user = 1 AND item = 4", "user = 2", "item = 20", "user = '3' OR item = 40.0"):
                steps.clear()
                self.assertTrue(self.db.execute(f"{verb} FROM likes WHERE {condition}").fetchall() or verb == "DELETE")
                self.assertLess(len(steps), 2000, condition)

    def test_deleting_a_whole_line_takes_it_out_of_the_factors(self) -> None:
        self.fill()
        self.db.execute("SELECT dbmf_fit('likes'), dbmf_set('likes', 'policy=online')")
        for side, name in (("row", "user"), ("column", "item")):
            key = next(key for _, its_side, key in members(self.db) if its_side == side)
            self.db.execute(f"DELETE FROM likes WHERE {name} = ?", (key,))
            self.assertNotIn((side, key), [member[1:] for member in members(self.open())])

    def test_a_commit_past_the_limit_on_lines_is_refused(self) -> None:
        self.db.execute(
            "CREATE VIRTUAL TABLE likes USING dbmf(user, item, rank=1, policy=online, miss_cost=1000, extra_cost=1000)"
        )
        series = (
            "WITH n(i) AS (SELECT ? UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO likes SELECT i, 1 FROM n"
        )
        self.db.execute(series, (1, 1_070_000))
        self.refuses(series, "limit exceeded", 1_070_001, 1_080_000)
        self.assertEqual(value(self.db, "SELECT rows FROM dbmf_stats('likes')"), 1_070_000)

    def test_the_last_rowid_stays_the_users(self) -> None:
        self.db.executescript("CREATE TABLE other(x); INSERT INTO other(rowid) VALUES (41)")
        self.fill()
        self.db.execute("SELECT dbmf_fit('likes')")
        self.assertEqual(value(self.db, "SELECT last_insert_rowid()"), 41)

    def test_a_scan_survives_writes_under_it(self) -> None:
        self.fill()
        for sql in ("SELECT * FROM likes", "SELECT * FROM likes WHERE item = 16"):
            for pair in self.db.execute(sql + " AND user % 2" if "WHERE" in sql else sql + " WHERE user < 9"):
                self.db.execute(DELETE, pair)
                self.db.execute("SELECT dbmf_refine('likes')")
        self.assertEqual(rows(self.db, "SELECT * FROM likes WHERE user < 9 OR item = 16 AND user % 2"), [])
        self.assert_recount(self.db)

    def test_pragmas_do_not_disturb_it(self) -> None:
        for pragma in ("count_changes", "reverse_unordered_selects", "foreign_keys", "recursive_triggers"):
            self.db.execute(f"PRAGMA {pragma} = ON")
        history = [*self.fill(), ("SELECT dbmf_fit('likes')", ()), (INSERT, (1, 99)), (INSERT, (2, 99))]
        run(self.db, history[-3:])
        self.assert_replay(history, self.open())
