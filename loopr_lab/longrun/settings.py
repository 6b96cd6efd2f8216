"""loop.env, read as data. Nothing in it runs while it is read."""

import io
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import partial
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from dotenv.parser import parse_stream

from loopr_lab.errors import InputError
from loopr_lab.files import fold, read_text, typed_path
from loopr_lab.language import _
from loopr_lab.longrun.scaffold import RUNS
from loopr_lab.numbers import read_count, read_number

REFERENCE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
LIKENESS = 0.8  # A name this close to a setting's is a typo, unless the file uses it.
AGENTS = {"codex": "codex", "claude": "claude"}
DIRECTIONS = {"higher": "higher", "maior": "higher", "lower": "lower", "menor": "lower"}
Better = Literal["higher", "lower"]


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


class Names(NamedTuple):
    """A setting's two names in loop.env, and the function that reads its value."""

    english: str
    published: str
    read: Callable[[str], Any] = _command


@dataclass(frozen=True)
class Settings:
    project: Path
    variables: dict[str, str]  # The person's own, for the environment of the agent and the tests.
    quick_test: Annotated[str, Names("QUICK_TEST", "TESTE_RAPIDO")]
    final_test: Annotated[str, Names("FINAL_TEST", "TESTE_FINAL")]
    protected: Annotated[tuple[str, ...], Names("PROTECTED", "PROTEGIDOS", _words)]
    permitted: Annotated[tuple[str, ...], Names("PERMITTED", "PERMITIDOS", _words)]
    hidden_test: Annotated[str, Names("HIDDEN_TEST", "TESTE_OCULTO")] = ""
    setup: Annotated[str, Names("SETUP", "PREPARO")] = ""
    max_cycles: Annotated[int, Names("MAX_CYCLES", "MAX_CICLOS", _count)] = 6
    stagnation: Annotated[int, Names("STAGNATION", "ESTAGNACAO", _count)] = 3
    minutes: Annotated[float, Names("CYCLE_MINUTES", "MIN_CICLO", _amount)] = 20
    memory: Annotated[str, Names("MEM", "MEM", lambda text: _bytes(text) and text)] = "8G"
    max_tokens: Annotated[float, Names("MAX_TOKENS", "MAX_TOKENS", _count)] = inf
    max_cost: Annotated[float, Names("MAX_COST", "MAX_CUSTO", _amount)] = inf
    max_wait: Annotated[float, Names("MAX_WAIT", "ESPERA", partial(_amount, least=0))] = 360
    agent: Annotated[str, Names("AGENT", "AGENTE", partial(_one_of, AGENTS))] = "codex"
    model: Annotated[str, Names("AGENT_MODEL", "MODELO", str)] = ""
    agent_args: Annotated[tuple[str, ...], Names("AGENT_ARGS", "CODEX_ARGS", _words)] = ()
    agent_command: Annotated[str, Names("AGENT_CMD", "AGENTE_CMD")] = ""
    score: Annotated[str, Names("SCORE", "METRICA")] = ""
    hidden_score: Annotated[str, Names("HIDDEN_SCORE", "METRICA_OCULTA")] = ""
    better: Annotated[Better, Names("BETTER", "MELHOR", partial(_one_of, DIRECTIONS))] = "higher"
    memory_dir: Annotated[Path | None, Names("MEMORY_DIR", "MEMORIA", typed_path)] = None

    @property
    def memory_bytes(self) -> int:
        return _bytes(self.memory)


FIELDS = {get_args(field.type)[1]: field.name for field in fields(Settings)[2:]}
BY_NAME: dict[str, Names] = {name: names for names in FIELDS for name in names[:2]}


def find_top(folder: Path) -> Path:
    """The top of the work tree that holds `folder`, or else `folder`."""
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)


def read_settings(run_folder: str | Path) -> Settings:
    folder = typed_path(run_folder).resolve()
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
            if values.setdefault(FIELDS[setting], value) != value:
                raise ValueError(_("{english} and {published} disagree", **setting._asdict()))
        except ValueError as cause:
            message = _("{path} sets {name} to {text!r}", path=path, name=name, text=text)
            raise InputError(f"{message}: {cause}") from None

    required = {"quick_test", "final_test", "protected", "permitted"}
    if values.keys() & {"score", "hidden_score"}:
        required |= {"score", "better"}
    if missing := [names for names in FIELDS if FIELDS[names] in required - values.keys()]:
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
