"""Turning each user's or case's rows into one value."""

import hashlib
from collections.abc import Sequence

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.blanks import FEW_IN_A_GUARDRAIL, are_few_and_even
from loopr_lab.verdict.reading.groups import among, sizes
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.table import quoted_names
from loopr_lab.verdict.reading.values import Values
from loopr_lab.verdict.reading.words import BLANK

IS_BLANK = f"(?i)^({'|'.join(map(pl.escape_regex, BLANK))})$"


def one_row_each(
    layout: Layout, rows: pl.DataFrame, groups: pl.DataFrame, values: Sequence[Values], summed: bool
) -> pl.DataFrame:
    """Each unit in each arm, with its first `date`, and its values named "0", "1"..."""
    assert layout.unit
    worth, merged = {}, []
    for position, column in enumerate(values):
        worth[str(position)], cells = column.mean, pl.col(str(position))
        value = cells.mean() if not summed else cells.max() if column.is_yes_no else cells.sum()
        is_known = cells.count() > 0
        # A yes or no that is missing may be the bad one, and so may a value of an averaged metric.
        may_hide = column.is_yes_no or not (position or summed)
        blanks = sizes(groups.filter(column.mean.is_null()))
        if may_hide and not are_few_and_even(blanks, sizes(groups), FEW_IN_A_GUARDRAIL):
            is_known = (cells.null_count() == 0) | (value == 1) & summed
        merged.append(pl.when(is_known).then(value))
    # Grouping by a hash of 64 bits takes half the time that the text does.
    key = pl.col("unit").hash() + pl.col("is_b").cast(pl.UInt64)
    units = (
        among(rows.lazy(), groups)
        .select("is_b", "date", "row", key=key, **worth)
        .group_by("key")
        .agg(pl.max("is_b"), pl.min("date", "row"), *merged)
        .collect(engine="streaming")
    )
    units = units.with_columns(unit=rows["unit"].gather(units["row"]))
    nameless = units.filter(pl.col("unit").fill_null("").str.contains(IS_BLANK))
    if len(nameless):
        problem = _("is blank, so the row belongs to no unit. Fill it in, or remove the row")
        raise layout.table.cell_error(layout.unit, min(nameless["row"]), problem)
    return units.with_columns(rows=1)


def paired(layout: Layout, units: pl.DataFrame, columns: int) -> tuple[pl.DataFrame, str | None]:
    """If every unit is in both arms, add each `difference`, and give a digest of their names."""
    a, b = (units.filter(is_b=is_b) for is_b in (False, True))
    if not (shared := a["unit"].is_in(b["unit"].implode()).sum()):
        return units, None
    if not len(a) == len(b) == shared:
        raise _mixture(layout, units)
    a, b = a.sort("unit"), b.sort("unit")
    gaps = [b[name] - a[name] for name in map(str, range(columns))]
    # A value that one arm lacks is left out of the other too.
    kept = [pl.when(gap.is_not_null()).then(gap.name) for gap in gaps]
    differences = [gap.alias(f"difference {gap.name}") for gap in gaps]
    digest = hashlib.sha256(a["unit"].str.join("\0").item().encode()).hexdigest()[:16]
    return pl.concat(arm.with_columns(*kept, *differences) for arm in (a, b)), digest


def _mixture(layout: Layout, units: pl.DataFrame) -> InputError:
    assert layout.unit
    names = units.sort("row")["unit"]
    both = names.filter(names.is_duplicated()).unique(maintain_order=True)
    one = names.filter(names.is_unique())
    return InputError(
        _(
            "{file}, column {column}, has {both:,} in both arms ({some}) and {one:,} in only one "
            "({others}). Either every unit is in both arms, as in an eval, or none is",
            file=layout.table.name,
            column=layout.table.title(layout.unit),
            both=len(both),
            some=quoted_names(both.head(4).to_list(), 3),
            one=len(one),
            others=quoted_names(one.head(4).to_list(), 3),
        )
    )
