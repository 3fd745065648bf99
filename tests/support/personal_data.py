"""Tables with marked personal values, and a search for those marks."""

import re

import numpy as np
import pandas as pd
from daily_logs import TIMED, change_days, make_log, scale_values

from driftline.reporting.tables import REPORT_TABLES
from driftline.runtime.reference_cache import decode_rows

# Every personal text has one of the first two marks. Numbers have the third as their leading digits.
CACHE = "main_drift_work.drift_reference_cache"
MARKS = re.compile(
    rb"zqx|kowalcz|411177\d{6}|4\.11177\d*e\+?\d|555-01\d\d|10\.77\.77\.|078-05-", re.IGNORECASE
)
MARKED_COLUMNS = ["trainer", "team", "ticket", "kind", "review"]
GIVEN_NAMES = ["Anna", "Priya", "Tomasz", "Aoife", "Kwame", "Yuki", "Wei", "Fatima", "Lars", "Ngozi"]
FULL_NAMES = [f"{given} {family}" for family in ("Kowalczyk", "Zqxberg") for given in GIVEN_NAMES]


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
            "assigned_to": [FULL_NAMES[number % 20] for number in person],
            "delivery": [f"{number % 39 + 1} Zqx Street" for number in person],
            "billing_address_line1": [f"Zqx house {number % 39}" for number in person],
            "diagnosis": rng.choice(["zqx flu", "zqx cold"], row_count),
            "salary": 411177000000 + rng.random(row_count) * 999_999,
            "born": 19_500_101 + person % 50 * 10_000 + person % 28,
            "channel": ["zqx fax", *rng.choice(["shop", "online", "partner"], row_count - 1)],
        }
    )
    if has_emails_in_coupons:
        rows.loc[:99, "coupon"] = [f"zqx{number % 10}@example.com" for number in range(100)]
        rows.loc[:999, "card_number"] = 4111770000000000
        rows.loc[:199, "channel"] = [
            f"{FULL_NAMES[number % 20]}, {number % 100} Zqx Road" for number in range(200)
        ]
    return rows


def make_marked_log(first_day, last_day, seed):
    """Return a log with a mark in each role. One segment of version zqx1 has a fault from day 2 on."""
    rows = make_log(first_day, last_day, 400, seed)
    numbers = rows.index.to_numpy()
    is_faulty = numbers % 4 == 1
    rows = change_days(rows, 2, 9, x=lambda values: values.mask(is_faulty, scale_values(values)))
    return rows.assign(
        trainer=np.where(numbers % 2, "zqx1", "zqx10"),
        team=np.where(numbers % 4 < 2, "zqx north", "zqx south"),
        ticket=[f"zqx-{number}" for number in numbers],
        kind=np.where((numbers % 3 == 0) & (first_day > 0), "zqx new", "zqx old"),
        review=[f"{'zqx broke' if first_day > 0 else 'all fine'} {number}" for number in numbers],
    )


def make_marked_monitor():
    """Return the sides and the settings of a monitor that names MARKED_COLUMNS, and so shows their values."""
    settings = TIMED | {
        "features": {"x": {}, "kind": {}, "review": {"type": "text"}},
        "segments": ["team"],
        "version_column": "trainer",
        "id_column": "ticket",
        "adversarial": True,
    }
    production = make_marked_log(1, 4, 2)
    unreferenced = production.assign(trainer="zqx2")[::4]
    return make_marked_log(-9, 0, 1), pd.concat([production, unreferenced]), settings


def format_cache(entries):
    """Return the decoded rows of the reference cache as text, from its table names and contents."""
    return "\n".join(f"{name} {decode_rows(content).to_pydict()}" for name, content in entries)


def read_table_texts(project):
    """Return the text of every table outside `main`, by its name. The reference cache is decoded."""
    tables = project.query(
        "select schema_name || '.' || table_name as name from duckdb_tables() where schema_name <> 'main'"
    )
    texts = {
        name: "\n".join(project.query(f"select cast(t as text) as line from {name} as t")["line"])
        for name in tables["name"]
    }
    if CACHE in texts:
        entries = project.query(f"select monitor, table_name, content from {CACHE}")
        texts[CACHE] = "\n".join([*entries.pop("monitor"), format_cache(entries.to_numpy())])
    return texts


def find_marked_tables(project):
    """Return the tables that hold a mark."""
    texts = read_table_texts(project)
    assert len(texts) >= len(REPORT_TABLES)
    return [name for name, text in texts.items() if MARKS.search(text.encode())]


def has_scaled_number(text, numbers):
    """Return whether `text` has one of `numbers` times any power of two, 1 included."""
    found = np.array(re.findall(r"\d[\d.]{7,}(?:e[+-]?\d+)?(?![\d.])", text.replace("..", " ")))
    found = pd.to_numeric(found, errors="coerce").astype(float)
    return np.isin(np.frexp(found)[0], np.frexp(np.asarray(numbers, float))[0]).any()
