"""Where things are in the user's table, and how they are written."""

from dataclasses import dataclass
from typing import Literal

DEFAULT_VARIANT, DEFAULT_DATE, DEFAULT_ID = "variante", "data", "id"

LAYOUT_FLAGS = {
    "variant": "--variant-col",
    "date": "--date-col",
    "id": "--id-col",
    "date_format": "--date-format",
    "decimal": "--decimal",
    "sheet": "--sheet",
}

DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class Columns:
    """The layout of a table. A column that is named here must exist.

    `variant`, `date` and `id` default to `variante`, `data` and `id`; a table may lack the last
    two, and "" says that it does. The rest are needed only where a file can be read in two ways,
    and the error says so.
    """

    variant: str | None = None
    date: str | None = None
    id: str | None = None
    date_format: str | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
