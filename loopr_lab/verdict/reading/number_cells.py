"""Numbers as people write them. Polars parses these, as a column may hold millions of them.

Each cell is read twice, with a decimal point and with a decimal comma, because which is right
depends on the rest of the column: 1.234 is about one beside 0.5, and over a thousand beside 0,5.
"""

import polars as pl

from loopr_lab.verdict.columns import DecimalMark

MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
UNIT = r"[A-Z]{0,2}\p{Sc}|%"


def readings(cell: pl.Expr) -> pl.Expr:
    """The cell's value under each mark, null where it is no number that way, and its `unit`."""
    fields = pl.Struct({**dict.fromkeys(MARKS, pl.Float64), "unit": pl.String})
    return cell.map_batches(lambda cells: _read(cells).to_struct(), fields, is_elementwise=True)


def _read(cells: pl.Series) -> pl.DataFrame:
    no_unit = pl.lit(None, pl.String)
    if cells.dtype.is_numeric():
        number = _finite(pl.col("cell"))
        return cells.to_frame("cell").select(point=number, comma=number, unit=no_unit)

    text, plain = pl.col("cell"), pl.col("plain")
    frame = cells.cast(pl.String).to_frame("cell")
    has_group = text.str.contains(r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$")
    simple = frame.with_columns(point=pl.when(~has_group).then(_finite(text)))
    if simple["point"].null_count() == cells.null_count():  # as a program writes them
        is_whole = ~text.str.contains(".", literal=True)
        return simple.select("point", comma=pl.when(is_whole).then("point"), unit=no_unit)

    frame = frame.with_columns(plain=_finite(text.str.replace(",", ".", literal=True)))
    # Patterns are slow, so they see only the distinct cells that a plain cast does not settle.
    doubtful = frame.filter(plain.is_null() | has_group).select(text.drop_nulls().unique())
    dressed = doubtful.with_columns(
        **{mark: _dressed(text, *MARKS[mark]) for mark in MARKS}, unit=text.str.extract(UNIT, 0)
    )
    return frame.join(dressed, on="cell", how="left", maintain_order="left").select(
        *(
            pl.coalesce(mark, pl.when(~text.str.contains(thousands, literal=True)).then(plain))
            for mark, (_, thousands) in MARKS.items()
        ),
        "unit",
    )


def _dressed(text: pl.Expr, decimal: str, thousands: str) -> pl.Expr:
    """A number that may have spaces, groups of thousands, a unit or an accountant's minus."""
    grouped = rf"[1-9][0-9]{{0,2}}([{thousands}\s'’][0-9]{{3}})+"
    digits = rf"(({grouped}|[0-9]+)([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"
    amount = rf"(({UNIT})\s*)?{digits}(\s*({UNIT}))?"
    signed = rf"^\s*([+−-]?\s*{amount}|({UNIT})\s*[−-]\s*{digits}|\({amount}\)|{amount}-)\s*$"

    valid = pl.when(text.str.contains(signed)).then(text)
    bare = valid.str.replace_all(rf"{UNIT}|[{thousands}\s'’()−]", "").str.strip_chars("+-")
    size = _finite(bare.str.replace(decimal, ".", literal=True))
    sign = pl.when(valid.str.contains(r"[(−]|(^|[^eE])-")).then(-1).otherwise(1)
    divisor = pl.when(valid.str.contains("%", literal=True)).then(100).otherwise(1)
    return sign * size / divisor


def _finite(cell: pl.Expr) -> pl.Expr:
    number = cell.cast(pl.Float64, strict=False)
    return pl.when(number.abs() < 1e100).then(number)  # beyond this, a variance could overflow
