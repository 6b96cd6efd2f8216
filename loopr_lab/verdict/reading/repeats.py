"""Refusing rows that would count somebody more than once."""

import math
import re

import polars as pl

from loopr_lab.language import _
from loopr_lab.verdict.reading.days import holds_days
from loopr_lab.verdict.reading.groups import MOST_SPELLINGS, among, keyed_rows
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.table import name_key, name_words
from loopr_lab.verdict.reading.words import is_blank

MANY_ROWS = 1_000_000  # from here on, NumPy's faster sort pays for its import
MOST_SUSPECTS = 1000  # far more than there are spellings of a blank id
FEWEST_USERS = 6  # fewer values that keep to one arm may describe it: its versions, its prices
NAMES_SOMEBODY = re.compile(
    r"(.*\.|(id|cod|codigo|nome)(d[oae])?)?(user|usuario|cliente?|customer|visitor|visitante|player"
    r"|jogador|patient|paciente|person|pessoa|member|account|conta|email|phone|telefone|cpf|uid"
    r"|participante?|student|aluno|respondent"
    r"|session|sessao|case|caso|task|tarefa|question|pergunta|sample|instance)"
    r"(id|uuid|key|name|hash|code|number)?"
)
NAMES_AN_ID = re.compile(r"(id|cod|codigo) .*|.* (id|uid|uuid|key|token)|token")
NAMES_A_VARIANT = re.compile(
    r"\b(vers|varia|arm|treat|trata|cond|group|grupo|cell|templ|model|prompt|creativ|plan|offer"
    r"|ofert|release|build|page|pagina|subject|assunto|messag|mensag|campa|e?mail)"
)
NAMES_A_MEASURE = re.compile(
    r"\b(\w*token|word|palavra|char|length|size|tamanho|ms|sec|second|min|minute|time|tempo"
    r"|elapsed|dura\w*|laten\w*|count|total|cost|custo|pri[cz]e|preco|amount|valor|revenue"
    r"|receita|score|nota|timestamp|ts|at|date|data|dt|day|dia|week|semana|month|mes)s?\b"
)
FRACTION = re.compile(r"(\w{0,2}\W+)?\d*[.,]\d*[1-9]0*%?")
LIKE_AN_ID = re.compile(r"\S*[\d@]\S*")


def hashes(layout: Layout) -> dict[str, pl.Expr]:
    """A hash of the id, and of each unused column that might say whose row this is."""
    table = layout.table
    day = None if layout.is_day_guessed else layout.day  # an id may look like a Unix time
    unused = {*table.sample.columns} - {layout.arm, day, layout.id, *layout.values.values()}
    is_suspect = _names_somebody if layout.unit else _may_name_users
    kinds = table.sample.select(unused - {layout.unit}).schema.items()
    plain = (
        c for c, kind in kinds if not (kind.is_nested() or kind.is_temporal() or kind == pl.Object)
    )
    columns = [column for column in sorted(plain) if is_suspect(layout, column)]
    return {
        f"hash {column}": pl.when(pl.col(column).is_not_null()).then(_text(layout, column).hash())
        for column in [*columns, *filter(None, [layout.id])]
    }


def require_no_repeats(
    layout: Layout, hashed: pl.DataFrame, counted: pl.DataFrame, metric: pl.Expr
) -> None:
    """Read the table again, but only if one of the `hashed` columns has a value twice."""
    repeating = [cells.name for cells in hashed if len(_repeated(cells))]
    if not repeating:
        return
    unit = _text(layout, layout.unit).hash() if layout.unit else pl.col("row")
    rows = among(keyed_rows(layout, unit=unit, **hashes(layout)), counted)
    found = rows.select("row", "is_b", "unit", *repeating, metric=metric).collect(
        engine="streaming"
    )
    if layout.id and f"hash {layout.id}" in repeating:
        _require_unique(layout, layout.id, found)
    if layout.unit:
        units = found.sort("row").unique(["unit", "is_b"], keep="first")
        # A unit for each row says that rows were assigned one by one. Pairs were not assigned.
        if len(units) == len(found) or units["unit"].is_duplicated().any():
            return
        found = units
    # A user's age repeats just as their id does, and the error should name the id.
    columns = {name.removeprefix("hash "): found[name] for name in repeating}
    for column in sorted(
        columns.keys() - {layout.id},
        key=lambda c: (not _names_somebody(layout, c), -columns[c].n_unique(), c),
    ):
        _require_no_users(layout, column, found.with_columns(who=columns[column]))


def _names_somebody(layout: Layout, column: str) -> bool:
    return bool(NAMES_SOMEBODY.fullmatch(name_key(layout.table.title(column))))


def _may_name_users(layout: Layout, column: str) -> bool:
    cells, name = layout.table.sample[column], name_words(layout.table.title(column))
    if _names_somebody(layout, column):
        return True
    pairs = {*zip(cells, layout.table.sample[layout.arm], strict=True)}
    texts = {str(cell) for cell, _arm in pairs if cell is not None}
    if len(texts) <= MOST_SPELLINGS and len(pairs) > 1.5 * len(texts):
        return False  # a category
    if NAMES_AN_ID.fullmatch(name):
        return True
    if all(text.isdigit() for text in texts):
        return not NAMES_A_MEASURE.search(name)
    return not (any(map(FRACTION.fullmatch, texts)) or holds_days(cells, is_expected=False))


def _require_unique(layout: Layout, column: str, rows: pl.DataFrame) -> None:
    table, hashed = layout.table, pl.col(f"hash {column}")
    # Hashes first, and then the text of a few: the text of every id may not fit in memory.
    suspects = rows.filter(hashed.is_in(_repeated(rows[f"hash {column}"]).implode()))["row"]
    spans = (
        table.frame.with_row_index("row")
        .filter(pl.col("row").is_in(suspects.implode()))
        .group_by(id=_text(layout, column))
        .agg(first=pl.min("row"), last=pl.max("row"))
    )
    for id_, first, last in spans.collect(engine="streaming").sort("last").iter_rows():
        if first != last and not is_blank(id_):
            problem = _(
                "is a repeated id: row {row} has it too. Each id may count only once. Remove the "
                "copies or, if each user or case has several rows, judge with --unit {column}"
            )
            where = {"row": table.number(first), "column": table.title(column)}
            raise table.cell_error(column, last, problem.format(**where))


def _require_no_users(layout: Layout, column: str, rows: pl.DataFrame) -> None:
    """Had rows been assigned one by one, a value's rows would fall in both arms, as a shop's do."""
    # What each row adds to B's lead. A shop's good results in both arms cancel out.
    surprise = (pl.col("metric") - pl.col("metric").mean().over("is_b")) * (2 * pl.col("is_b") - 1)
    users = (
        rows.with_columns(surprise=surprise)
        .drop_nulls("who")
        .group_by("who")
        .agg(
            row=pl.min("row"),
            n=pl.len().cast(pl.Float64),
            in_b=pl.sum("is_b"),
            alike=pl.sum("surprise") ** 2 - (pl.col("surprise") ** 2).sum(),
        )
        .filter(pl.col("n") > 1)
        .sort("n", "row", descending=[True, False])
    )
    n, in_b, share = users["n"], users["in_b"], rows["is_b"].sum() / max(len(rows), 1)
    in_one_arm, by_chance = (in_b == 0) | (in_b == n), share**n + (1 - share) ** n
    excess, room = (in_one_arm - by_chance).sum(), float((1 - by_chance).sum())
    keeps_to_an_arm = excess > max(0.7 * room, 4 * math.sqrt((by_chance * (1 - by_chance)).sum()))
    is_rerun = not layout.unit and ((n > 2) & (2 * in_b == n)).sum() > max(3, 0.8 * len(n))
    values, name = rows["who"].n_unique(), name_words(layout.table.title(column))

    if _names_somebody(layout, column):
        # Two or three values of `email` or `task_id` more likely describe the arm.
        are_users = (is_rerun or keeps_to_an_arm) and (
            values > 3 or re.search("user|usuario", name)
        )
    else:
        # Under any other name, only rows with like results would overstate the evidence.
        variance = rows.select((surprise**2).mean()).item() or 0
        least = (1 if is_rerun else 0.1) * len(rows)
        noise = max(2.5 * math.sqrt(2 * (n * (n - 1)).sum()), least) * variance
        is_mostly_own = n.filter(~in_one_arm).sum() + rows["who"].null_count() < len(rows) / 2
        sample = layout.table.sample[column].drop_nulls()
        are_ids = values > MOST_SPELLINGS and all(LIKE_AN_ID.fullmatch(str(c)) for c in sample)
        are_many = (len(users) >= FEWEST_USERS or are_ids) and is_mostly_own
        are_few = n.sum() == len(rows) and in_one_arm.all() and _may_be_few_users(rows, name)
        are_assigned = keeps_to_an_arm and (are_many or are_few)
        are_users = (is_rerun or are_assigned) and users["alike"].sum() > noise
    if are_users:
        problem = _(
            "is in {rows:,.0f} rows, so the column seems to name users or cases, and their repeats "
            "are not more evidence. Judge with --unit {column}. If rows really were assigned one "
            "by one, name their id as the unit, or delete this column",
            rows=n[0],
            column=layout.table.title(column),
        )
        raise layout.table.cell_error(column, users["row"][0], problem)


def _may_be_few_users(rows: pl.DataFrame, name: str) -> bool:
    """Each arm has several values, which say more than the arm and the result already do."""
    results = rows.n_unique(["is_b", "metric"])
    is_a_status = rows.n_unique(["who", "is_b", "metric"]) == results <= MOST_SPELLINGS
    in_each_arm = (rows.filter(is_b=is_b)["who"].n_unique() for is_b in (False, True))
    return min(in_each_arm) > 1 and not (is_a_status or NAMES_A_VARIANT.search(name))


def _text(layout: Layout, column: str) -> pl.Expr:
    return layout.table.text(column).str.strip_chars()


def _repeated(hashed: pl.Series) -> pl.Series:
    """Some of the values that occur twice. A sort takes less time and memory than a hash table."""
    hashed = hashed.drop_nulls()
    if len(hashed) < MANY_ROWS:
        ordered = hashed.sort()
    else:
        import numpy as np

        array = np.concatenate([chunk.to_numpy() for chunk in hashed.get_chunks()])
        array.sort()
        ordered = pl.Series(array)
    return ordered[1:].filter(ordered[1:] == ordered[:-1]).unique().sort().head(MOST_SUSPECTS)
