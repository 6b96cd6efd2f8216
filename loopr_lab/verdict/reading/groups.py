"""The one pass over the rows. Rows that are written alike collapse into a group."""

from collections.abc import Sequence

import polars as pl

from loopr_lab.verdict.reading.days import without_time
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.number_cells import MARKS, readings

MOST_SPELLINGS = 20  # in the sample of a column that is grouped by its cells


def keyed_rows(layout: Layout, **more: pl.Expr) -> pl.LazyFrame:
    """Each `row` with its `arm_cell`, its `day_cell`, its values, and `more`."""
    day = _day_cell(layout)
    rows = layout.table.frame.with_row_index("row").select(
        "row", *layout.values.values(), arm_cell=layout.arm, day_cell=day, **more
    )
    for column in varied(layout):
        rows = with_numbers(rows, column)
    return rows


def count_groups(
    layout: Layout, rows: pl.LazyFrame, watched: Sequence[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The groups, in the order of their first rows, and the `watched` columns of every row.

    A group has `arm`, `day` and each value as text, its number of `rows`, and the first of them,
    `row`. A `varied` column has a mean and a variance under each decimal mark.
    """
    keys = ["arm_cell", "day_cell", *layout.values.values()]
    totals = {"rows": pl.len().cast(pl.Int64), "row": pl.col("row").min()}
    for column in varied(layout):
        keys += [f"{column} {key}" for key in ("unit", "fits point", "fits comma", "ambiguous")]
        for name in (f"{column} {mark}" for mark in MARKS):
            totals |= {name: pl.col(name).mean(), f"{name} variance": pl.col(name).var(ddof=0)}

    kept = [pl.DataFrame(schema=dict.fromkeys(watched, pl.UInt64))]

    def keep(batch: pl.DataFrame) -> pl.DataFrame:
        # A second query for these would parse the file twice, or hold it in memory.
        kept.append(batch.select(watched))
        return batch

    if watched:
        rows = rows.map_batches(keep, streamable=True, projection_pushdown=False)
    groups = (
        rows.group_by(keys)
        .agg(**totals)
        .collect(engine="streaming")
        .with_columns(
            pl.col(*layout.values.values()).cast(pl.String),
            arm=pl.col("arm_cell").cast(pl.String).fill_null(""),
            day=without_time(pl.col("day_cell").cast(pl.String)),
        )
    )
    return groups.sort("row"), pl.concat(kept)


def among(rows: pl.LazyFrame, groups: pl.DataFrame) -> pl.LazyFrame:
    """The rows that have the arm and day of one of the `groups`, with its `is_b` and `date`."""
    keys = ["arm_cell", "day_cell"]
    return rows.join(groups.lazy().select(*keys, "is_b", "date").unique(), keys, nulls_equal=True)


def sizes(groups: pl.DataFrame) -> tuple[int, int]:
    """The rows in A and in B."""
    in_b = int(groups["rows"].filter(groups["is_b"]).sum())
    return int(groups["rows"].sum()) - in_b, in_b


def varied(layout: Layout) -> list[str]:
    """The values with so many different cells that each must not make a group of its own."""
    sample = layout.table.sample
    return [name for name in layout.values.values() if sample[name].n_unique() > MOST_SPELLINGS]


def with_numbers(rows: pl.LazyFrame, column: str) -> pl.LazyFrame:
    """Add how each number is written and what it is worth. Only words, 0 and 1 stay as cells."""
    cell, point, comma = pl.col(column), pl.col(f"{column} point"), pl.col(f"{column} comma")
    number, is_ambiguous = pl.coalesce(point, comma), (point != comma).fill_null(False)
    is_bare = pl.col(f"{column} unit").is_null() & ~is_ambiguous
    is_word = number.is_null() | is_bare & ((number == 0) | (number == 1))
    numbers = readings(cell).name.prefix_fields(f"{column} ").struct.unnest()
    return rows.with_columns(numbers).with_columns(
        pl.when(is_word).then(cell),
        point.is_not_null().alias(f"{column} fits point"),
        comma.is_not_null().alias(f"{column} fits comma"),
        is_ambiguous.alias(f"{column} ambiguous"),
    )


def _day_cell(layout: Layout) -> pl.Expr:
    """Times are cut before grouping only if there are any: each would make a group of its own."""
    if not layout.day:
        return pl.lit(None, pl.String)
    sample, cell = layout.table.sample[layout.day], pl.col(layout.day)
    if sample.dtype in (pl.Date, pl.Datetime):
        return cell.dt.date()
    has_times = sample.cast(pl.String).str.contains(r"\d[:h]\d|^\d{8}T?\d\d|^\d{5}[.,]").any()
    return without_time(cell.cast(pl.String)) if has_times else cell
