import random
import sqlite3
from contextlib import closing

import pandas as pd

from loopr_lab.course.kit.exercise import Mistake, attempt, call, expect, require
from loopr_lab.course.lessons.verdicts.checks import E0002
from loopr_lab.course.lessons.your_own_data.story import ROWS_AN_ARM_A_DAY, warehouse
from loopr_lab.language import _
from loopr_lab.verdict import Columns, Guardrail, Rules, Verdict, judge
from loopr_lab.verdict.reading.table import name_key

SPELLINGS = ["não", "sim", "yes", "no", "1", "0", "", "SIM", "Não", " yes ", " "]


def count_answers(function: object) -> str:
    draw = random.Random(4)
    for size in range(1, 40):
        cells = draw.sample(
            ["no", *draw.choices(SPELLINGS[: size + 1], k=size // 3)], 1 + size // 3
        )
        found = call(function, cells)
        right = judge(pd.DataFrame({"variante": "A", "x": cells}), Rules("x", 99)).metric.a
        require(
            isinstance(found, tuple | list) and [*found] == [right.total, right.n],
            _(
                "For `{cells}` your function gives `{found}`, and `judge` counts `{right}`.",
                cells=cells,
                found=found,
                right=(right.total, right.n),
            ),
        )
    for cells in (["sim", "maybe"], ["2", "no"], ["no", "not yet", "yes"], ["simple"], ["10"]):
        found = attempt(function, cells, allowed=ValueError)
        problem = _("For `{cells}` your function gives `{found}`. Raise a `ValueError` instead.")
        require(isinstance(found, ValueError), problem.format(cells=cells, found=found))
    return _("It agrees with `judge` on every list, and stops at a word that it does not know.")


def shop_verdict(answer: object) -> str:
    verdict = expect(answer, Verdict, _("the verdict that `judge` returns"))
    rules, tally = verdict.rules, verdict.tally
    require(name_key(rules.metric.column) == "bought", _("The test metric is `Bought`."))
    require(rules.metric.better == "higher", _("More purchases are better, not fewer."))
    require(
        (name_key(rules.a or ""), name_key(rules.b or "")) == ("current", "onepage"),
        _("A is the version in use, `current`, and B is the candidate, `one-page`."),
    )
    require(
        (str(tally.first_day), str(tally.last_day), tally.size[0])
        == ("2026-03-03", "2026-03-12", 10 * ROWS_AN_ARM_A_DAY),
        _(
            "You counted {rows} rows an arm. The test ran from 3 to 12 March: check the window, "
            "and whether the day or the month comes first in the file.",
            rows=tally.size[0],
        ),
    )
    require(rules.min_n == 350, _("The minimum N is 350, not {n}.", n=rules.min_n))
    guards = {name_key(guard.column): guard for guard in rules.guards}
    require(
        "basket" not in guards,
        _("`Basket` averages the buyers only, so it would fail B for adding small purchases."),
    )
    require("spent" in guards, _("The guardrail on what each visitor spends is missing."))
    spent = guards["spent"]
    require(spent.better == "higher", _("Your guardrail would fail B if visitors spent more."))
    require(
        spent == Guardrail(spent.column, 0.5, "higher"),
        _("A numeric tolerance is in the column's own units, and here those are dollars."),
    )
    return _("B wins. More visitors buy, and the average visitor spends no less.")


def overlapping_exports(answer: object, original: pd.DataFrame) -> str:
    rows = expect(answer, pd.DataFrame, _("a DataFrame"))
    counted, right = judge(rows, E0002).tally, judge(original, E0002).tally
    require(
        "id" in rows or sum(counted.rows) <= sum(right.rows),
        _("Without `id` the error goes away, and the clients still count twice."),
    )
    require(
        counted == right,
        _(
            "E0002 has {right} clients and your rows give {yours}. "
            "Keep one row for each client, unchanged.",
            right=sum(right.rows),
            yours=sum(counted.rows),
        ),
    )
    return _("Each client counts once. Repeats add no evidence, but they make z look larger.")


def warehouse_query(answer: object, database: sqlite3.Connection) -> str:
    query = expect(answer, str, _("the text of a query"))
    _require_same_counts(query, database)
    # The days around both ends of the test, at the first and the last second of each.
    days = ["2026-05-03", "2026-05-04", "2026-07-26", "2026-07-27"] * 6
    edges = pd.DataFrame(
        {"data": days, "variante": [*"AAB"] * 8, "resposta": "sim", "reclamou": ""}
    )
    edges.loc[::5, "resposta"] = "não"
    for time in ("00:00:00", "23:59:59"):
        with closing(warehouse(edges, time)) as other:
            try:
                _require_same_counts(query, other)
            except Mistake:
                problem = _(
                    "Your query suits these rows, but not a table with others at {time} on the "
                    "days around the test. It must take all of 4 May to 26 July, and no more."
                )
                raise Mistake(problem.format(time=time)) from None
    return _("The query now agrees with the rows. Neither fault would have raised an error.")


def _require_same_counts(query: str, database: sqlite3.Connection) -> None:
    try:
        rows = sorted(database.execute(query).fetchall(), key=str)
    except sqlite3.Error as error:
        raise Mistake(_("The database says: {error}.", error=str(error).rstrip("."))) from None
    require(rows, _("Your query finds no rows. Are its dates right?"))
    require(
        [row[0] for row in rows] == ["A", "B"] and len(rows[0]) >= 3,
        _("Return one row for each arm, which starts with the arm, its replies and its N."),
    )
    metric = judge(
        pd.read_sql("SELECT * FROM messages", database),
        Rules("replied", E0002.min_n, start=E0002.start, end=E0002.end),
        Columns(variant="arm", date="sent_at"),
    ).metric
    for (arm, yes, n, *_rest), right in zip(rows, (metric.a, metric.b), strict=True):
        if (yes, n) != (right.total, right.n):
            found = _(
                "Arm {arm} gets {yes} of {n}, and its rows give {right.total} of {right.n}.",
                arm=arm,
                yes=yes,
                n=n,
                right=right,
            )
            if n == right.n or not isinstance(n, int | float):
                advice = _("Add up the replies, and count the known ones.")
            elif n > right.n:
                advice = _("Is an unknown reply, or a day outside the test, in your N?")
            else:
                advice = _("Does the whole of the last day count?")
            raise Mistake(f"{found} {advice}")
