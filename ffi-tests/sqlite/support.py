"""What the tests share: connections, a stream with planted groups, and the two checks of a table."""

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
EXTENSION = os.environ["DBMF_EXTENSION"]
CREATE = "CREATE VIRTUAL TABLE likes USING dbmf(user, item, rank=4, seed=3)"
INSERT = "INSERT INTO likes VALUES (?, ?)"
DELETE = "DELETE FROM likes WHERE user = ? AND item = ?"

Pair = tuple[int, int]
Row = tuple[Any, ...]
Statement = tuple[str, Row]


def connect(path: str | Path = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, uri=True, check_same_thread=False)
    db.enable_load_extension(True)
    db.load_extension(EXTENSION)
    db.execute("PRAGMA synchronous = OFF")
    return db


def planted(count: int, seed: int = 0, size: int = 20) -> list[Pair]:
    """Events from five overlapping blocks and a tenth of noise; some pairs repeat."""
    rng = random.Random(seed)

    def event() -> Pair:
        start, span = (0, 5 * size) if rng.random() < 0.1 else (rng.randrange(5) * size * 3 // 4, size)
        return start + rng.randrange(span), start + rng.randrange(span)

    return [event() for _ in range(count)]


def inserts(pairs: Iterable[Pair]) -> list[Statement]:
    return [(INSERT, pair) for pair in pairs]


def run(db: sqlite3.Connection, statements: Iterable[Statement]) -> None:
    for sql, parameters in statements:
        db.execute(sql, parameters).fetchall()


def commit(db: sqlite3.Connection, statements: Iterable[Statement]) -> None:
    db.execute("BEGIN")
    run(db, statements)
    db.execute("COMMIT")


def rows(db: sqlite3.Connection, sql: str, *parameters: object) -> list[Row]:
    return db.execute(sql, parameters).fetchall()


def column(db: sqlite3.Connection, sql: str, *parameters: object) -> list[Any]:
    return [row[0] for row in rows(db, sql, *parameters)]


def value(db: sqlite3.Connection, sql: str, *parameters: object) -> Any:
    (only,) = column(db, sql, *parameters)
    return only


def members(db: sqlite3.Connection, table: str = "likes") -> list[Row]:
    return rows(db, "SELECT factor, side, key FROM dbmf_members(?)", table)


def child(script: str, *arguments: object) -> "subprocess.Popen[str]":
    """Starts a process that has this module's names, and `db` open on the first argument."""
    program = f"import sys\nfrom support import *\ndb = connect(sys.argv[1])\n{script}"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=Path(__file__).parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


class Case(unittest.TestCase):
    """Has a folder, and `db` open on `path` in it."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "test.db"
        self.db = self.open()

    def open(self, path: str | Path | None = None) -> sqlite3.Connection:
        return self.enterContext(closing(connect(path or self.path)))

    def fill(self, count: int = 1500) -> list[Statement]:
        """Creates `likes` with some events, and returns their statements."""
        history = inserts(planted(count))
        self.db.execute(CREATE)
        commit(self.db, history)
        return history

    def refuses(self, sql: str, message: str, *parameters: object, db: sqlite3.Connection | None = None) -> None:
        with self.subTest(sql=sql), self.assertRaisesRegex(sqlite3.Error, message):
            rows(db or self.db, sql, *parameters)

    def assert_recount(self, db: sqlite3.Connection, table: str = "likes") -> None:
        """The stats equal a recount from the visible rows and the members."""
        ones = set(rows(db, f"SELECT * FROM {table}"))
        lines: dict[tuple[int, str], set[object]] = defaultdict(set)
        for factor, side, key in members(db, table):
            lines[factor, side].add(key)
        factors = {factor for factor, _ in lines}
        covered = {(i, j) for factor in factors for i in lines[factor, "row"] for j in lines[factor, "column"]}
        sizes = [len({cell[side] for cell in ones | covered}) for side in (0, 1)]
        self.assertEqual(
            rows(db, "SELECT ones, missed, extra, error, rank, rows, columns FROM dbmf_stats(?)", table),
            [(len(ones), len(ones - covered), len(covered - ones), len(ones ^ covered), len(factors), *sizes)],
        )

    def assert_replay(self, history: list[Statement], *connections: sqlite3.Connection, table: str = "likes") -> None:
        """Each connection sees the rows and the factors that `history` gives a new table, and exact stats."""
        with closing(connect()) as fresh:
            commit(fresh, [(CREATE, ()), *history])
            wanted = rows(fresh, "SELECT * FROM likes"), members(fresh)
        for db in connections:
            self.assertEqual((rows(db, f"SELECT * FROM {table}"), members(db, table)), wanted)
            self.assert_recount(db, table)
