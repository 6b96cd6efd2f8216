"""Judging a learner's answer. A check returns praise, or raises `Mistake` or `NotAttempted`."""

import math
import traceback
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, TypeVar

from loopr_lab.errors import LooprError
from loopr_lab.language import _

Status = Literal["right", "wrong", "not attempted"]
T = TypeVar("T")
LONGEST_ARGUMENT = 160  # characters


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
    if isinstance(answer, tuple) and list(map(type, answer)) == [int, int]:
        raise Mistake(_("That is two numbers. Python writes 0.5 with a point, and never a comma."))
    if not isinstance(answer, Real) or not math.isfinite(answer):
        raise Mistake(
            _("The answer should be a number, and this is `{answer!r:.60}`.", answer=answer)
        )
    return float(answer)


def call(function: object, *args: object) -> Any:
    """What the learner's function returns. Starter functions `return ...`."""
    result = attempt(function, *args)
    if result is ...:
        raise NotAttempted
    if result is None:
        nothing = _("`{call}` returned nothing. Is a `return` missing?")
        raise Mistake(nothing.format(call=_as_code(function, args)))
    if getattr(result, "ndim", 0):
        raise Mistake(_("`{call}` returned a whole array.", call=_as_code(function, args)))
    return result


def attempt(function: object, *args: object, allowed: type[Exception] | tuple[()] = ()) -> Any:
    """The function's result, or the `allowed` error that it raised. It gets copies of lists."""
    if not callable(function):
        raise Mistake(_("Pass the function itself to the check, without calling it."))
    try:
        return function(*(list(arg) if isinstance(arg, list) else arg for arg in args))
    except allowed as error:
        return error
    except Exception as error:
        raised = f"{type(error).__name__}: {error}".rstrip(": ")
        said = _("`{call}` raised `{error}`.", call=_as_code(function, args), error=raised)
        _ours, *theirs = traceback.extract_tb(error.__traceback__)
        if theirs and theirs[0].line:
            said += " " + _("It stopped at the line `{line}`.", line=theirs[0].line)
        raise Mistake(said) from error


def _as_code(function: object, args: tuple[object, ...]) -> str:
    """The call, for the learner to try. An argument that could not be typed in is left out."""
    texts = (
        "…" if "<" in text or len(text) > LONGEST_ARGUMENT else text for text in map(repr, args)
    )
    return f"{getattr(function, '__name__', '')}({', '.join(texts)})"
