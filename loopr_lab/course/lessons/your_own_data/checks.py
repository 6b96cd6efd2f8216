import sqlite3

import pandas as pd

from loopr_lab.course.kit.exercise import Mistake, expect, require
from loopr_lab.course.lessons.verdicts.checks import E0002
from loopr_lab.course.lessons.your_own_data.shop import ROWS_AN_ARM_A_DAY
from loopr_lab.verdict import Columns, Rate, Rules, Verdict, judge
from loopr_lab.verdict.reading.table import name_key


def shop_verdict(answer: object) -> str:
    verdict = expect(answer, Verdict, "the verdict that `judge` returns")
    rules, planned_rows = verdict.rules, 10 * ROWS_AN_ARM_A_DAY
    require(name_key(rules.metric.column) == "bought", "The test metric is `Bought`.")
    require(rules.metric.better == "higher", "More purchases are better, not fewer.")
    require(
        (name_key(rules.a or ""), name_key(rules.b or "")) == ("current", "onepage"),
        "A is the version in use, `current`, and B is the candidate, `one-page`.",
    )
    rows, first, last = verdict.tally.rows[0], verdict.tally.first_day, verdict.tally.last_day
    require(
        (str(first), str(last), rows) == ("2026-03-03", "2026-03-12", planned_rows),
        f"You counted {rows} rows an arm, from {first} to {last}. The test ran from 3 to 12 March: "
        "check the window, and whether the day or the month comes first in the file.",
    )
    require(rules.min_n == 350, f"The minimum N is 350, not {rules.min_n}.")
    basket = next((g for g in rules.guards if name_key(g.column) == "basket"), None)
    if basket is None:
        raise Mistake("The guardrail `Basket` is missing.")
    require(basket.better == "higher", "Your guardrail would fail B for larger baskets.")
    require(basket.tolerance == 2, "A numeric tolerance is in the column's own units: dollars.")
    return f"{verdict.outcome}. Print the verdict to see the blanks and the arm that was left out."


def overlapping_exports(answer: object, original: pd.DataFrame) -> str:
    rows = expect(answer, pd.DataFrame, "a DataFrame")
    counted, right = judge(rows, E0002).tally, judge(original, E0002).tally
    require(
        "id" in rows or sum(counted.rows) <= sum(right.rows),
        "Without `id` the error goes away, and the clients still count twice.",
    )
    require(
        counted == right,
        f"E0002 has {sum(right.rows)} clients and your rows give {sum(counted.rows)}. "
        "Keep one row for each client, unchanged.",
    )
    return "Each client counts once. Repeats add no evidence, and they make z look as if they did."


def warehouse_query(answer: object, database: sqlite3.Connection) -> str:
    query = expect(answer, str, "the text of a query")
    try:
        rows = sorted(database.execute(query).fetchall(), key=str)
    except sqlite3.Error as error:
        raise Mistake(f"The database says: {error}.") from None
    require(rows, "Your query finds no rows. Are its dates right?")
    require(
        [row[0] for row in rows] == ["A", "B"] and len(rows[0]) >= 3,
        "Return one row for each arm, which starts with the arm, its replies and its N.",
    )
    verdict = judge(
        pd.read_sql("SELECT * FROM messages", database),
        Rules("replied", E0002.min_n, start=E0002.start, end=E0002.end),
        Columns(variant="arm", date="sent_at"),
    )
    for (arm, yes, n, *_), right in zip(rows, (verdict.metric.a, verdict.metric.b), strict=True):
        assert isinstance(right, Rate)
        found = f"Arm {arm} gets {yes} of {n}, and its rows give {right.yes} of {right.n}."
        require(isinstance(n, int), f"{found} N is a count.")
        require(n <= right.n, f"{found} Is an unknown reply, or a day outside the test, in your N?")
        require(n == right.n, f"{found} Does the whole of the last day count?")
        require(yes == right.yes, f"{found} Add up the replies.")
    return "The query now agrees with the rows. Neither fault would have raised an error."
