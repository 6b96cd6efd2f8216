"""Success or failure as a value, so that a caller sees both in a function's type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

from loopr_lab.language import _

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


@dataclass(frozen=True)
class Ok(Generic[T_co]):
    """A success. The value's attributes show through: `ok.applied` is `ok.value.applied`."""

    value: T_co
    ok: ClassVar[Literal[True]] = True

    def __getattr__(self, name: str) -> Any:
        if name == "value" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.value, name)

    def __repr__(self) -> str:
        return f"Ok({self.value!r})"


@dataclass(frozen=True)
class Err:
    """A failure, with a message or the exception that caused it."""

    error: str | Exception
    ok: ClassVar[Literal[False]] = False

    def __repr__(self) -> str:
        return f"Err({self.error!r})"


Result = Ok[T_co] | Err


def attempt(port: Callable[..., Result[T]], *arguments: object) -> Result[T]:
    """Call someone else's code. Raising, or returning neither Ok nor Err, becomes an Err."""
    try:
        answer = port(*arguments)
    except Exception as error:
        return Err(error)
    if isinstance(answer, Ok | Err):
        return answer
    name = getattr(port, "__name__", type(port).__name__)
    return Err(_("{name} must return Ok or Err, not {kind}", name=name, kind=type(answer).__name__))
