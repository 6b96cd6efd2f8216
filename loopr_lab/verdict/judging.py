"""Verdicts on rows. The reader is imported on first use, because Polars takes 0.1 s to load."""

from dataclasses import replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from loopr_lab.verdict import periods
from loopr_lab.verdict.columns import Columns
from loopr_lab.verdict.decide import decide
from loopr_lab.verdict.findings import Outcome
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import Rules

if TYPE_CHECKING:
    from loopr_lab.verdict.reading.layout import Layout

DEFAULT_COLUMNS = Columns()


def judge(source: Any, rules: Rules, columns: Columns = DEFAULT_COLUMNS, look: int = 1) -> Verdict:
    """The verdict on a CSV, JSON Lines, Excel or Parquet file, or a pandas or Polars DataFrame.

    `look` counts the times that this test was judged at a full sample, this one included.
    """
    from loopr_lab.verdict.reading.window import read_window, with_layout

    def verdict_on(layout: "Layout") -> Verdict:
        verdict = decide(read_window(layout, rules, columns).tally(), rules, look)
        is_dated = columns.date is not None or rules.start or rules.end
        if is_dated or verdict.paired or verdict.outcome is not Outcome.B_GANHOU:
            return verdict
        # Nobody said which dates are the test's, so a win has to hold under each that could be.
        for other in layout.by_other_dates():
            seen = read_window(other, rules, columns).tally()
            if periods.sets_arms_apart(seen, rules.metric.column):
                tally = replace(verdict.tally, days=seen.days, dated_by=seen.dated_by)
                if (doubted := decide(tally, rules, look)).same_day:
                    return doubted
        return verdict

    return with_layout(source, rules, columns, verdict_on)


def judge_weekly(source: Any, rules: Rules, columns: Columns = DEFAULT_COLUMNS) -> list[Verdict]:
    """The running verdict at the end of each week of the window that has rows.

    Each one's `rules.end` is that week's last day. The source is read once.
    """
    from loopr_lab.verdict.reading.window import read_window, with_layout

    dated = replace(rules, end=rules.end or date.max)
    window = with_layout(source, dated, columns, lambda layout: read_window(layout, dated, columns))
    if not (days := window.days):
        return []
    start, end = rules.start or days[0], rules.end or days[-1]
    weeks = sorted({(day - start).days // 7 for day in days})
    last_days = [min(start + timedelta(weeks=week, days=6), end) for week in weeks]
    return [decide(window.tally(day), replace(rules, end=day)) for day in last_days]
