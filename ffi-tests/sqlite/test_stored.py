"""A database of format version 1 opens whole, whatever has become of the policy since."""

import shutil
from pathlib import Path

from support import Case, members, rows, value

FIXTURE = Path(__file__).parent / "fixtures/format-1.db"
PAIRS = {(i // 5 - 8, f"{'thé' if i < 40 else 'tent'} {i % 5}") for i in range(80)}


class FormatOne(Case):
    def setUp(self) -> None:
        super().setUp()
        self.path = Path(shutil.copy(FIXTURE, self.folder))
        self.db = self.open()

    def options(self, table: str) -> str:
        return str(value(self.db, "SELECT group_concat(value, ' ') FROM dbmf_options(?)", table))

    def test_a_checkpoint_keeps_its_factors(self) -> None:
        self.assertCountEqual(rows(self.db, "SELECT item, user FROM fitted"), PAIRS)
        self.assertEqual(members(self.db, "fitted"), rows(self.db, "SELECT * FROM fitted_members"))
        self.assertEqual(rows(self.db, "SELECT error, rank FROM dbmf_stats('fitted')"), [(0, 2)])
        self.assertEqual(self.options("fitted"), "auto 8 online 50 2 1 false 0 0")
        self.assert_recount(self.db, "fitted")

    def test_a_log_with_every_kind_of_operation_replays(self) -> None:
        kept = {(user, item) for user, item in PAIRS - {(-8, "thé 0")} if user < 6 and item != "thé 4"}
        self.assertEqual(value(self.db, "SELECT count(operations) FROM logged_log"), 6)
        self.assertCountEqual(rows(self.db, "SELECT * FROM logged"), kept | {(2**63 - 1, ""), (-(2**63), "tent 0")})
        self.assertEqual(self.options("logged"), "2 adaptive 100 1 1 false 0 7")
        self.assert_recount(self.db, "logged")

    def test_it_goes_on_taking_writes(self) -> None:
        for sql in ("INSERT INTO logged VALUES (50, 'map')", "SELECT dbmf_purge('logged')"):
            self.db.execute(sql)
            self.assertEqual(members(self.open(), "logged"), members(self.db, "logged"))
            self.assert_recount(self.db, "logged")
