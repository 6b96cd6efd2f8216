"""Verdicts on rows. The reader is imported on first use, because Polars takes 0.1 s to load."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from loopr_lab.verdict.columns import Columns
from loopr_lab.verdict.decide import decide
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import Rules

DEFAULT_COLUMNS = Columns()


def judge(source: Any, rules: Rules, columns: Columns = DEFAULT_COLUMNS, look: int = 1) -> Verdict:
    """The verdict on a CSV, JSON Lines, Excel or Parquet file, or a pandas or Polars DataFrame.

    `look` counts the times that this test was judged at a full sample, this one included.
    """
    from loopr_lab.verdict.reading.window import read_window

    return decide(read_window(source, rules, columns).tally(), rules, look)


def judge_weekly(source: Any, rules: Rules, columns: Columns = DEFAULT_COLUMNS) -> list[Verdict]:
    """The running verdict at the end of each week of the window that has rows.

    Each one's `rules.end` is that week's last day. The source is read once.
    """
    from loopr_lab.verdict.reading.window import read_window

    window = read_window(source, replace(rules, end=rules.end or date.max), columns)
    if not (days := window.days):
        return []
    start, end = rules.start or days[0], rules.end or days[-1]
    weeks = sorted({(day - start).days // 7 for day in days})
    last_days = [min(start + timedelta(weeks=week, days=6), end) for week in weeks]
    return [decide(window.tally(day), replace(rules, end=day)) for day in last_days]
