"""Damaged shadow tables give an error, and dbmf_rebuild recovers from the cells."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress

from support import Case, commit, connect, inserts, members, planted, rows, run, value

LAST = "position = (SELECT max(position) FROM likes_log)"
DAMAGE = [
    "DELETE FROM likes_checkpoint",
    "UPDATE likes_checkpoint SET bytes = substr(bytes, 1, length(bytes) - 1)",
    "UPDATE likes_checkpoint SET bytes = zeroblob(length(bytes))",
    "UPDATE likes_checkpoint SET bytes = NULL",
    "UPDATE likes_checkpoint SET bytes = 'text'",
    "DELETE FROM likes_log",
    "DELETE FROM likes_log WHERE operations IS NULL",
    f"DELETE FROM likes_log WHERE {LAST}",
    "DELETE FROM likes_log WHERE position = (SELECT position FROM likes_log LIMIT 1 OFFSET 3)",
    f"UPDATE likes_log SET operations = x'ffffffff' WHERE {LAST}",
    f"UPDATE likes_log SET position = 9223372036854775807 WHERE {LAST}",
    "UPDATE likes_log SET stamp = 0",
    "UPDATE likes_log SET ones = -1",
    "DELETE FROM likes_config",
    "UPDATE likes_config SET value = x'00'",
    "DELETE FROM likes_cells WHERE row_key = 16",
    "INSERT INTO likes_cells VALUES (900, 900)",
    "UPDATE likes_cells SET row_key = 900 WHERE row_key = 16",
    "DROP TABLE likes_log",
    "DROP TABLE likes_checkpoint",
    "DROP TABLE likes_config",
]


class Damage(Case):
    def setUp(self) -> None:
        super().setUp()
        self.fill()
        run(self.db, inserts((500 + user, 1) for user in range(9)))

    def damaged(self, script: str) -> sqlite3.Connection:
        copy = self.folder / "copy.db"
        shutil.copy(self.path, copy)
        with closing(sqlite3.connect(copy)) as db:
            db.executescript(script)
        return connect(copy)

    def test_each_kind_is_reported_and_rebuilt(self) -> None:
        for script in DAMAGE:
            with self.subTest(script=script), closing(self.damaged(script)) as db:
                cells = rows(db, "SELECT * FROM likes")
                self.refuses("SELECT * FROM dbmf_stats('likes')", r"damaged .*SELECT dbmf_rebuild\('likes'\)", db=db)
                db.execute("SELECT dbmf_rebuild('likes')")
                self.assert_replay(inserts(cells), db, self.open(self.folder / "copy.db"))

    def test_a_damaged_table_can_be_dropped(self) -> None:
        with closing(self.damaged("DROP TABLE likes_cells; DELETE FROM likes_config")) as db:
            db.execute("DROP TABLE likes")
            self.assertEqual(rows(db, "SELECT name FROM sqlite_schema"), [])

    def test_a_key_of_the_wrong_type(self) -> None:
        with closing(self.damaged("INSERT INTO likes_cells VALUES ('x', 1)")) as db:
            for sql in ("* FROM likes", "* FROM dbmf_stats('likes')", "dbmf_rebuild('likes')"):
                self.refuses(f"SELECT {sql}", 'wrong type or size from "likes_cells"', db=db)

    def test_a_view_in_place_of_a_shadow_table_cannot_recurse(self) -> None:
        with closing(self.damaged("DROP TABLE likes_cells")) as db:
            db.execute("CREATE VIEW likes_cells(row_key, column_key) AS SELECT * FROM likes")
            self.refuses("SELECT * FROM likes", "damaged", db=db)

    def test_a_newer_format_is_left_alone(self) -> None:
        with closing(self.damaged("UPDATE likes_config SET value = 2 WHERE name = 'version'")) as db:
            for sql in (
                "SELECT * FROM dbmf_stats('likes')",
                "INSERT INTO likes VALUES (1, 900)",
                "SELECT dbmf_rebuild('likes')",
            ):
                self.refuses(sql, "format version 2, which needs a newer dbmf", db=db)

    def test_a_rebuild_keeps_the_options_last_set_and_takes_new_ones(self) -> None:
        self.db.execute("SELECT dbmf_set('likes', 'rank=2')")
        self.db.execute("DELETE FROM likes_checkpoint")
        self.db.execute("SELECT dbmf_rebuild('likes', 'seed=9')")
        sql = "SELECT group_concat(value) FROM dbmf_options('likes') WHERE name IN ('rank', 'seed')"
        self.assertEqual(value(self.open(), sql), "2,9")

    def test_changed_bytes_never_give_other_factors(self) -> None:
        commit(self.db, inserts(planted(200, seed=1)))
        wanted, rng = members(self.db), random.Random(0)
        for table, name in (("likes_checkpoint", "bytes"), ("likes_log", "operations")) * 60:
            rowid, blob = rng.choice(rows(self.db, f"SELECT rowid, {name} FROM {table} WHERE {name} NOT NULL"))
            changed = bytearray(blob)
            changed[rng.randrange(len(changed))] ^= rng.randrange(1, 256)
            with closing(self.damaged(f"UPDATE {table} SET {name} = x'{changed.hex()}' WHERE rowid = {rowid}")) as db:
                with self.assertRaisesRegex(sqlite3.DatabaseError, "damaged|newer"):
                    members(db)
                with suppress(sqlite3.DatabaseError):
                    commit(db, inserts(planted(50, seed=2)))
        self.assertEqual(members(self.open()), wanted)
