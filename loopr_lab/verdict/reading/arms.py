"""Which label is A and which is B."""

import re
from collections.abc import Collection, Sequence

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.verdict.reading.table import nearest, quoted_names
from loopr_lab.verdict.rules import Rules

MOST_ARMS = 1000


def arm_key(label: str | None) -> str:
    """A label without its spelling. A typed column gives 1.0 for 1, and NaN for a blank."""
    return "" if label == "NaN" else re.sub(r"^(\d+)\.0$", r"\1", fold(label or "").strip("\ufeff"))


def choose_arms(
    where: str, in_window: Sequence[str], anywhere: Collection[str], rules: Rules
) -> tuple[str, str]:
    """The keys of A and B. Rows are left out only once the user has named both."""
    named = [None if label is None else arm_key(label) for label in (rules.a, rules.b)]
    present = {arm_key(label): label for label in in_window}
    others = [key for key in present if key not in named]
    a, b = (
        key if key is not None else others[0] if any(named) and len(others) == 1 else default
        for key, default in zip(named, "ab", strict=True)
    )
    if a == b:
        raise InputError(_("A and B cannot both be {label!r}", label=rules.a or rules.b))
    if unclaimed := [label for key, label in present.items() if key not in (a, b)]:
        arms = quoted_names(list(present.values()))
        for label, key in zip((rules.a, rules.b), named, strict=True):
            if key is not None and key not in anywhere:
                problem = _("{where} has no arm {label!r}{hint}. Its arms are {arms}")
                hint = nearest(key, unclaimed)
                raise InputError(problem.format(where=where, label=label, hint=hint, arms=arms))
        if None in named:
            problem = _("{where} has the arms {arms}; name the two to compare with --a and --b")
            raise InputError(problem.format(where=where, arms=arms))
    return a, b
