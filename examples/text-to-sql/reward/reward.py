"""Runs the model's query on a read-only copy of the shop's database, and compares rows with the reference."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any

from rlft_runtime import response_text

RIGHT_ROWS, WRONG_ROWS, NO_ROWS = 1.0, -0.5, -1.0

# Counted in SQLite's instructions, not in seconds, so that a query scores the same on a busy instance.
MAX_INSTRUCTIONS = 5_000_000
MAX_ROWS = 1_000
MAX_HEAP_BYTES = 64_000_000
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, 33}  # 33: WITH RECURSIVE

Row = tuple[object, ...]


def open_database() -> sqlite3.Connection:
    # Without a statement cache, each query's count of instructions starts from zero.
    database = sqlite3.connect(":memory:", cached_statements=0)
    database.executescript(Path(__file__).with_name("shop.sql").read_text("utf-8"))
    database.execute("PRAGMA query_only = ON")
    database.execute(f"PRAGMA hard_heap_limit = {MAX_HEAP_BYTES}")
    database.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY
    )
    database.set_progress_handler(lambda: 1, MAX_INSTRUCTIONS)
    return database


# A worker runs one call at a time, so it can keep one connection.
DATABASE = open_database()


def rows_of(query: str) -> list[Row]:
    """Stops at one row more than any reference has. Sums in another order may differ in their last digits."""
    cursor = DATABASE.execute(query)
    try:
        return [tuple(map(comparable, row)) for row in cursor.fetchmany(MAX_ROWS + 1)]
    finally:
        cursor.close()


def comparable(value: object) -> object:
    return round(value, 4) if isinstance(value, float) else value


def evaluate(example: dict[str, Any], response: dict[str, Any]) -> dict[str, Any]:
    # A reference that does not run is the dataset's fault: let it raise, so that it shows as a failure.
    expected = rows_of(example["references"]["sql"])

    queries = re.findall(r"```sql\b(.*?)```", response_text(response), re.DOTALL | re.IGNORECASE)
    if not queries or not queries[-1].strip():
        return {"reward": NO_ROWS, "info": "no ```sql block"}
    try:
        actual = rows_of(queries[-1])
    except (sqlite3.Error, sqlite3.Warning, ValueError, MemoryError) as error:
        return {"reward": NO_ROWS, "info": f"the query failed: {str(error) or 'out of memory'}"}

    ordered = example["references"].get("ordered") == "true"
    if actual == expected or (not ordered and Counter(actual) == Counter(expected)):
        return {"reward": RIGHT_ROWS, "info": "right rows"}
    return {
        "reward": WRONG_ROWS,
        "info": f"wrong rows: {len(actual)}, where the reference has {len(expected)}",
    }
