"""loop.env, read as data. Nothing in it runs while it is read."""

import io
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dotenv.parser import parse_stream

from loopr_lab.errors import InputError
from loopr_lab.files import fold, read_text
from loopr_lab.language import _
from loopr_lab.longrun.scaffold import RUNS
from loopr_lab.numbers import read_count, read_number

REFERENCE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
LIKENESS = 0.8  # A name this close to a setting's is a typo, unless the file uses it.
DIRECTIONS = {"higher": "higher", "maior": "higher", "lower": "lower", "menor": "lower"}


@dataclass(frozen=True)
class Settings:
    project: Path
    variables: dict[str, str]  # The person's own, for the environment of the agent and the tests.
    quick_test: str
    final_test: str
    protected: tuple[str, ...]
    permitted: tuple[str, ...]
    hidden_test: str = ""
    setup: str = ""
    max_cycles: int = 6
    stagnation: int = 3
    minutes: float = 20
    memory: str = "8G"
    max_tokens: float = inf
    max_cost: float = inf
    max_wait: float = 360
    agent: str = "codex"
    model: str = ""
    agent_args: tuple[str, ...] = ()
    agent_command: str = ""
    score: str = ""
    hidden_score: str = ""
    better: Literal["higher", "lower"] = "higher"
    memory_dir: Path | None = None

    @property
    def memory_bytes(self) -> int:
        return _bytes(self.memory)


def _command(text: str) -> str:
    return text


def _words(text: str) -> tuple[str, ...]:
    return tuple(shlex.split(text))


def _count(text: str) -> int:
    if not (count := read_count(text)):
        raise ValueError(_("it must be above 0"))
    return count


def _amount(text: str, least: float = 0.0001) -> float:
    if (number := read_number(text, point_is_decimal=True)) < least:
        raise ValueError(_("it must be above 0"))
    return number


def _bytes(text: str) -> int:
    match = re.fullmatch(r"([\d.,]+) ?([KMGT]?)(I?B)?", text.upper())
    size = int(_amount(match[1]) * 1024 ** ["", *"KMGT"].index(match[2])) if match else 0
    if size < 2**20:
        raise ValueError(_("it must be a size of at least 1M, such as 512M or 8G"))
    return size


def _one_of(choices: dict[str, str], text: str) -> str:
    if text.lower() not in choices:
        raise ValueError(_("it must be one of: {choices}", choices=", ".join(choices)))
    return choices[text.lower()]


class Setting(NamedTuple):
    english: str
    published: str
    field: str
    read: Callable[[str], Any]


TABLE = (
    Setting("QUICK_TEST", "TESTE_RAPIDO", "quick_test", _command),
    Setting("FINAL_TEST", "TESTE_FINAL", "final_test", _command),
    Setting("PROTECTED", "PROTEGIDOS", "protected", _words),
    Setting("PERMITTED", "PERMITIDOS", "permitted", _words),
    Setting("HIDDEN_TEST", "TESTE_OCULTO", "hidden_test", _command),
    Setting("SETUP", "PREPARO", "setup", _command),
    Setting("MAX_CYCLES", "MAX_CICLOS", "max_cycles", _count),
    Setting("STAGNATION", "ESTAGNACAO", "stagnation", _count),
    Setting("CYCLE_MINUTES", "MIN_CICLO", "minutes", _amount),
    Setting("MEM", "MEM", "memory", lambda text: _bytes(text) and text),
    Setting("MAX_TOKENS", "MAX_TOKENS", "max_tokens", _count),
    Setting("MAX_COST", "MAX_CUSTO", "max_cost", _amount),
    Setting("MAX_WAIT", "ESPERA", "max_wait", lambda text: _amount(text, least=0)),
    Setting("AGENT", "AGENTE", "agent", lambda t: _one_of({a: a for a in ("codex", "claude")}, t)),
    Setting("AGENT_MODEL", "MODELO", "model", str),
    Setting("AGENT_ARGS", "CODEX_ARGS", "agent_args", _words),
    Setting("AGENT_CMD", "AGENTE_CMD", "agent_command", _command),
    Setting("SCORE", "METRICA", "score", _command),
    Setting("HIDDEN_SCORE", "METRICA_OCULTA", "hidden_score", _command),
    Setting("BETTER", "MELHOR", "better", lambda text: _one_of(DIRECTIONS, text)),
    Setting("MEMORY_DIR", "MEMORIA", "memory_dir", lambda text: Path(text).expanduser()),
)
BY_NAME = {name: setting for setting in TABLE for name in (setting.english, setting.published)}


def find_top(folder: Path) -> Path:
    """The top of the work tree that holds `folder`, or else `folder`."""
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)


def read_settings(run_folder: str | Path) -> Settings:
    folder = Path(run_folder).expanduser().resolve()
    path = folder / "loop.env"
    project = folder.parents[1] if folder.parent.name == RUNS else find_top(folder)
    if not path.is_file():
        raise InputError(_("{path} is missing; `loopr new-run` makes a run folder", path=path))
    assigned = _assignments(path, project)
    values: dict[str, Any] = {}
    for name in [name for name in assigned if name in BY_NAME]:
        setting, text = BY_NAME[name], assigned.pop(name)
        # One path, whatever spaces it holds.
        is_one_path = setting.read is _words and os.access(project / text, os.F_OK)
        try:
            value = (text,) if is_one_path else setting.read(text)
            if values.setdefault(setting.field, value) != value:
                raise ValueError(_("{english} and {published} disagree", **setting._asdict()))
        except (ValueError, RuntimeError) as cause:
            message = _("{path} sets {name} to {text!r}", path=path, name=name, text=text)
            raise InputError(f"{message}: {cause}") from None

    required = {"quick_test", "final_test", "protected", "permitted"}
    if values.keys() & {"score", "hidden_score"}:
        required |= {"score", "better"}
    if missing := [s for s in TABLE if s.field in required - values.keys()]:
        names = ", ".join(f"{setting.english} ({setting.published})" for setting in missing)
        raise InputError(_("{path} must set {names}", path=path, names=names))
    if "memory_dir" in values:
        values["memory_dir"] = (project / values["memory_dir"]).resolve()
    return Settings(project, variables=assigned, **values)


def _assignments(path: Path, project: Path) -> dict[str, str]:
    """The names that have a value."""
    values: dict[str, str] = {}
    content = read_text(path).replace("\xa0", " ")
    used = {braced or bare for braced, bare in REFERENCE.findall(content)}
    for name, value, source, malformed in parse_stream(io.StringIO(content)):
        if malformed or (name and value is None):
            message = _('{path} is data, and each line is NAME="value"', path=path)
            raise InputError(f"{message}: {source.string.strip()}")
        if not name:
            continue
        if (plain := fold(name).upper()) in BY_NAME:
            name = plain
        elif name not in used and (meant := get_close_matches(plain, BY_NAME, 1, LIKENESS)):
            raise InputError(
                _("{path} sets {name}; did you mean {like}?", path=path, name=name, like=meant[0])
            )
        known = {n: text for key, text in values.items() for n in BY_NAME.get(key, ("",))[:2]}
        # A command goes to a shell, which fills in the environment's variables itself.
        if name not in BY_NAME or BY_NAME[name].read is not _command:
            known = os.environ | {"PWD": str(project)} | values | known
        if text := fill_in(value or "", known).strip():
            values[name] = text
    return values


def fill_in(text: str, known: dict[str, str]) -> str:
    return REFERENCE.sub(lambda match: known.get(match[1] or match[2], match[0]), text)
