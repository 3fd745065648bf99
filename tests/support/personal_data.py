"""Tables with marked personal values, and a search for those marks."""

import re

import numpy as np
import pandas as pd

# Every personal text has the first mark. Numbers have the second as their leading digits.
MARKS = re.compile(rb"zqx|411177\d{6}|4\.11177\d*e\+?\d|555-01\d\d|10\.77\.77\.|078-05-", re.IGNORECASE)


def draw_people(seed, row_count=2000, has_emails_in_coupons=False):
    rng = np.random.default_rng(seed)
    person = rng.integers(200, size=row_count)
    rows = pd.DataFrame(
        {
            "age": rng.integers(18, 90, row_count),
            "plan": rng.choice(["free", "paid"], row_count),
            "airport": [f"A{number}" for number in person],
            "coupon": rng.choice(["spring", "autumn"], row_count),
            "customer_name": [f"Zqx {number % 20}" for number in person],
            "hometown": [f"Zqxville {number}" for number in person],
            "contact": [f"Zqx <zqx{number % 30}@example.com>" for number in person],
            "line": [f"+1 202 555-01{number % 40:02}" for number in person],
            "origin": [f"10.77.77.{number % 40}" for number in person],
            "number": [f"078-05-{number % 40:04}" for number in person],
            "card_number": 4111770000000000 + person * 7919,
            "payment": 4111770000000000 + rng.integers(10**9, size=row_count),
            "email": [f"zqx{number}@example.com" for number in person],
            "user_id": 4111770000000000 + person,
            "review": [f"zqx is told in many words, number {number}" for number in person],
        }
    )
    if has_emails_in_coupons:
        rows.loc[:99, "coupon"] = [f"zqx{number % 10}@example.com" for number in range(100)]
        rows.loc[:999, "card_number"] = 4111770000000000
    return rows


def find_marked_tables(project):
    """Return the report and work tables that hold a mark."""
    tables = project.query(
        "select schema_name || '.' || table_name as name from duckdb_tables() where schema_name <> 'main'"
    )
    assert len(tables) > 40
    return [
        name
        for name in tables["name"]
        if MARKS.search(
            "\n".join(project.query(f"select cast(t as text) as line from {name} as t")["line"]).encode()
        )
    ]
