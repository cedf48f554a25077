"""The SQL of docs/sqlite.md, and the example that it quotes."""

import random
import re

from support import SOURCE, Case, rows

PAGE = (SOURCE / "docs/sqlite.md").read_text()
EXAMPLE = (SOURCE / "examples/sql/likes.sql").read_text()


def blocks(name: str) -> list[str]:
    return re.findall(rf"^```sql {name}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


class Manual(Case):
    def test_the_tour_runs(self) -> None:
        self.assertEqual(PAGE.count("```sql"), len(blocks("(?:likes.sql|tour|recipe)")))
        self.db.executescript("\n".join(blocks("likes.sql") + blocks("tour")))
        self.assert_recount(self.db)

    def test_every_function_and_option_is_described(self) -> None:
        self.db.execute("CREATE VIRTUAL TABLE likes USING dbmf(user, item)")
        names = "SELECT name FROM pragma_module_list UNION SELECT name FROM pragma_function_list"
        for (name,) in rows(self.db, f"SELECT * FROM ({names}) WHERE name GLOB 'dbmf_*'"):
            self.assertIn(f"`{name}(", PAGE)
        for (name,) in rows(self.db, "SELECT name FROM dbmf_options('likes')"):
            self.assertIn(f"| `{name}`", PAGE)

    def test_the_triggers_follow_every_kind_of_write(self) -> None:
        (recipe,) = blocks("recipe")
        self.assertIn(recipe, EXAMPLE)
        self.db.executescript(f"PRAGMA trusted_schema = OFF; PRAGMA recursive_triggers = ON; {EXAMPLE}")
        rng = random.Random(0)
        for _ in range(1500):
            sql = rng.choice(
                [
                    "INSERT OR ABORT INTO orders VALUES (NULL, :customer, :product)",
                    "INSERT OR IGNORE INTO orders VALUES (:id, :customer, :product)",
                    "REPLACE INTO orders VALUES (:id, :customer, :product)",
                    "INSERT INTO orders VALUES (:id, :customer, :product) ON CONFLICT DO UPDATE SET product = :product",
                    "UPDATE orders SET customer = :customer WHERE product = :product AND id % 3 = 0",
                    "UPDATE OR REPLACE orders SET id = :id + 1 WHERE id = :id",
                    "DELETE FROM orders WHERE id % 17 = :id OR customer = :customer AND product = :product",
                ]
            )
            customer, product = rng.choice([None, *range(8)]), rng.choice([None, *"abcdef"])
            self.db.execute(sql, {"id": rng.randrange(60), "customer": customer, "product": product})
            pairs = "SELECT DISTINCT customer, product FROM orders WHERE customer || product NOT NULL ORDER BY 1, 2"
            self.assertEqual(rows(self.db, "SELECT * FROM likes"), rows(self.db, pairs))
        self.assert_recount(self.db)
