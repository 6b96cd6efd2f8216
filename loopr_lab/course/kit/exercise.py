"""Judging a learner's answer. A check returns praise, or raises `Mistake` or `NotAttempted`."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, TypeVar

from loopr_lab.errors import LooprError
from loopr_lab.language import _

Status = Literal["right", "wrong", "not attempted"]
T = TypeVar("T")


class Mistake(Exception):
    """The answer is wrong. The message says how, without giving the solution."""


class NotAttempted(Exception):
    """The starter code is unchanged, which is not a mistake."""


def grade(check: Callable[..., str], *answers: object) -> tuple[Status, str]:
    if any(answer is ... for answer in answers):
        return "not attempted", _("Put an answer in place of each `...`.")
    try:
        return "right", check(*answers)
    except NotAttempted:
        return "not attempted", ""
    except (Mistake, LooprError, OSError) as mistake:
        message = str(mistake).strip()
        return "wrong", message if message.endswith((".", "?")) else f"{message}."


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Mistake(otherwise)


def expect(answer: object, kind: type[T], described: str) -> T:
    """`answer`, if it is of the `kind` that the exercise asks for."""
    if not isinstance(answer, kind):
        found = type(answer).__name__
        raise Mistake(
            _(
                "The answer should be {wanted}, and its type is `{found}`.",
                wanted=described,
                found=found,
            )
        )
    return answer


def number(answer: object) -> float:
    if not isinstance(answer, Real) or not math.isfinite(answer):
        raise Mistake(
            _("The answer should be a number, and this is `{answer!r:.60}`.", answer=answer)
        )
    return float(answer)


def call(function: object, *args: object) -> Any:
    """Call the learner's function. Starter functions `return ...`."""
    if not callable(function):
        raise Mistake(_("Pass the function itself to the check, without calling it."))
    try:
        result = function(*args)
    except Exception as error:
        raised = f"{type(error).__name__}: {error}"
        raise Mistake(_("Your function raised `{error}`.", error=raised)) from error
    if result is ...:
        raise NotAttempted
    require(result is not None, _("Your function returned nothing. Is a `return` missing?"))
    return result
