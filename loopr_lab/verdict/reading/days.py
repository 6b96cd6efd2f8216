"""Dates as people write them. One reading must fit the whole column; nothing is guessed."""

import re
from collections.abc import Collection, Iterable
from datetime import date, timedelta

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _

ORDERS = ("dmy", "mdy", "ymd")
MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
)
MONTHS = {
    name[:length]: number
    for names in MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, len(name))
}
FILLER = re.compile(
    r"de|of|at|as|st|nd|rd|th|o|feira|(mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|sab|dom)\w*"
)
TIME = (
    r"(?i)[T\s:]\d{1,2}[:h]\d\d(:\d\d([.,]\d+)?)?(\s*[ap]\.?m\.?)?"
    r"(\s*(Z|(?-i:[A-Z]{2,3}T|UTC)))?(\s*[+-]\d\d(:?\d\d)?)?(\s*[(\[].*)?"
)
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
PACKED = r"^(20[0-9]{2}[01][0-9][0-3][0-9])(T?[0-9]{6}Z?)?$"  # 20260504, perhaps with a time
UNIX_TIME = r"1[5-9][0-9]{8}([0-9]{3}){0,3}(\.[0-9]+)?"  # from 2017 to 2033
TICKS_IN_A_SECOND = (1, 1e3, 1e6, 1e9)
EXCEL_DAY_ZERO = date(1899, 12, 30)
UNIX_DAY_ZERO = 25569  # as an Excel serial


class DayError(ValueError):
    """A cell, and why the column's days cannot be told from it."""


def without_time(cell: pl.Expr) -> pl.Expr:
    """The part of a cell that says the day: as written, in the timestamp's own time zone."""
    is_common = cell.str.contains(r"^[0-9/.-]{10}[T ][0-9]")  # far cheaper than what follows
    rest = pl.when(~is_common).then(cell).str.strip_chars()
    number = rest.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    serials = [
        pl.when(number.is_between(1e9 * ticks, 4e9 * ticks)).then(
            number / (86_400 * ticks) + UNIX_DAY_ZERO
        )
        for ticks in TICKS_IN_A_SECOND
    ]
    serial = pl.coalesce(*serials, pl.when(number.is_between(2e4, 8e4)).then(number))
    return pl.coalesce(
        pl.when(is_common).then(cell.str.head(10)),
        serial.floor().cast(pl.Int64).cast(pl.String),
        rest.str.replace(PACKED, "$1").str.replace(TIME, " "),
    )


def read_days(cells: Iterable[str], date_format: str | None) -> dict[str, date]:
    """The day of each cell, which has been through `without_time`."""
    orders = [_order_of(date_format)] if date_format else list(ORDERS)
    readings: dict[str, dict[str, date]] = {order: {} for order in orders}
    for cell in cells:
        days = {order: day for order in readings if (day := _day(cell, order))}
        if not days:
            raise DayError(cell, _misfit(cell, date_format))
        readings = {order: readings[order] for order in days}
        for order, day in days.items():
            readings[order][cell] = day
    return next(iter(readings.values())) if date_format else _only_reading(readings)


def guess_days(cells: Collection[str]) -> dict[str, date]:
    """The reading that fits the most cells and keeps them closest together.

    Labels of weeks or months have no reading, and each stands for a day of its own.
    """
    readings = ({cell: day for cell in cells if (day := _day(cell, order))} for order in ORDERS)
    days = min(readings, key=lambda days: (-len(days), _span(days)))
    labels = sorted(cells, key=lambda label: (len(label), label))
    return days or {label: EXCEL_DAY_ZERO + timedelta(n) for n, label in enumerate(labels)}


def holds_days(cells: pl.Series, is_expected: bool) -> bool:
    """Whether a column seems to hold dates. Serials count only where dates are expected."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return True
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        return False
    top = cells.drop_nulls().head(20).cast(pl.String)
    if is_expected:
        return any(map(is_day, pl.select(without_time(pl.lit(top))).to_series().drop_nulls()))
    return len(top) < 2 * sum(map(_is_plainly_a_day, top))


def _is_plainly_a_day(cell: str) -> bool:
    is_stamp = re.fullmatch(UNIX_TIME, cell) or re.fullmatch(PACKED, cell)
    return bool(is_stamp) or (not cell.isdigit() and is_day(re.sub(TIME, " ", cell)))


def is_day(cell: str) -> bool:
    return any(_day(cell, order) for order in ORDERS)


def _only_reading(readings: dict[str, dict[str, date]]) -> dict[str, date]:
    # Most two-digit years could be days too, but reading them so scatters the rows over decades.
    if "ymd" in readings and any(
        _span(readings["ymd"]) >= _span(days) for order, days in readings.items() if order != "ymd"
    ):
        del readings["ymd"]
    first, *others = readings.values()
    for cell, day in first.items():
        if rival := next((days[cell] for days in others if days[cell] != day), None):
            problem = _(
                "is ambiguous: it could be {one} or {other}. Say whether dates are day-first or "
                "month-first, with --date-format %d/%m/%Y or %m/%d/%Y"
            )
            raise DayError(cell, problem.format(one=day, other=rival))
    _require_unswapped(first)
    return first


def _require_unswapped(days: dict[str, date]) -> None:
    """A spreadsheet in the wrong locale swaps the dates that it can, and leaves the rest text."""
    converted = [cell for cell in days if re.match(r"\d{4}-|\d{5}$", cell)]
    left = [cell for cell in days if re.match(r"\d\d?[/.-]\d", cell)]
    if (
        converted
        and left
        and max(days[c].day for c in converted) <= 12 < min(days[c].day for c in left)
    ):
        problem = _(
            "may have its day and month swapped: only dates like {cell!r}, past the 12th, are "
            "still text. Import the data again or, if the dates are right, give --date-format"
        )
        raise DayError(converted[0], problem.format(cell=left[0]))


def _span(days: dict[str, date]) -> timedelta:
    return max(days.values()) - min(days.values()) if days else timedelta()


def _misfit(cell: str, date_format: str | None) -> str:
    if not is_day(cell):
        return _("is not a date")
    if date_format:
        return _("does not fit --date-format {format}", format=date_format)
    return _("has its day and month in another order than the dates above it")


def _order_of(date_format: str) -> str:
    """The order of day, month and year in `%d/%m/%Y` or `DD/MM/YYYY`."""
    directives = "".join(re.findall(r"%-?([dembBYy])", date_format))
    letters = directives or re.sub("[^dmy]", "", date_format.lower().replace("a", "y"))
    order = "".join(dict.fromkeys(letters.lower().replace("e", "d").replace("b", "m")))
    if len(order) < 3:
        problem = _("the date format {format!r} needs a day, a month and a year, like %d/%m/%Y")
        raise InputError(problem.format(format=date_format))
    return order


def _day(cell: str, order: str) -> date | None:
    if order != "ydm" and ISO.fullmatch(cell):  # the usual case, and far quicker
        return _from_fields(dict(zip("ymd", cell.split("-"), strict=True)))
    parts = [p for p in re.findall(r"[0-9]+|[^\W\d]+", fold(cell)) if not FILLER.fullmatch(p)]
    match parts:
        case [serial] if re.fullmatch(r"[2-7][0-9]{4}", serial):
            return EXCEL_DAY_ZERO + timedelta(int(serial))
        case [packed] if re.fullmatch(r"[0-9]{8}", packed):
            fields = re.match("".join("(....)" if f == "y" else "(..)" for f in order), packed)
            return _from_fields(dict(zip(order, fields.groups(), strict=True))) if fields else None
        case [first, _second, _third]:
            # A four-digit year in front is the ISO order, unless the format says year, day, month.
            is_iso = re.fullmatch(r"[0-9]{4}", first) and order[0] != "y"
            return _from_fields(dict(zip("ymd" if is_iso else order, parts, strict=True)))
    return None


def _from_fields(fields: dict[str, str]) -> date | None:
    if fields["d"] in MONTHS:  # a month's name says which field it is
        fields["d"], fields["m"] = fields["m"], fields["d"]
    if not re.fullmatch(r"(19|20)?[0-9]{2}", fields["y"]):
        return None
    try:
        year = int(fields["y"])
        year += 0 if year > 99 else 2000 if year < 69 else 1900
        return date(year, MONTHS.get(fields["m"]) or int(fields["m"]), int(fields["d"]))
    except (ValueError, OverflowError):
        return None
