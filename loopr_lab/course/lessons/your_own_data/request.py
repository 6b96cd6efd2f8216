"""What the form of lesson 4 asks for, and the same request as Python and as a command."""

import shlex
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Rules, Verdict, judge, judge_weekly
from loopr_lab.verdict.flags import LAYOUT_FLAGS, RULE_FLAGS


@dataclass(frozen=True)
class Request:
    file: str
    rules: Rules
    columns: Columns

    def verdict(self) -> Verdict:
        return judge(self.file, self.rules, self.columns)

    def weeks(self) -> list[Verdict]:
        """Empty if the file has no dates, or if an earlier week can have no verdict."""
        try:
            return judge_weekly(self.file, self.rules, self.columns)
        except InputError:
            return []

    def python(self) -> str:
        rules, columns = (
            "".join(f"    {name}={value!r},\n" for name, value in given.items())
            for given in self._given()
        )
        return (
            "from loopr_lab.verdict import Columns, Rules, judge\n\n"
            f"rules = Rules(\n{rules})\ncolumns = Columns(\n{columns})\n"
            f"verdict = judge({self.file!r}, rules, columns)\nprint(verdict)"
        )

    def command(self) -> str:
        rules, columns = self._given()
        options = [_option("--csv", self.file)]
        for name, value in rules.items():
            values = value if isinstance(value, list) else [value]
            options += [_option(RULE_FLAGS[name], each) for each in values]
        options += [_option(LAYOUT_FLAGS[name], value) for name, value in columns.items()]
        lines = (" ".join(options[i : i + 3]) for i in range(0, len(options), 3))
        return "loopr verdict " + " \\\n    ".join(lines)

    def _given(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The rules and the layout as plain values, without those that are defaults."""
        rules = self.rules
        plain = {
            **vars(rules),
            "metric": str(rules.metric),
            "guards": [str(guard) for guard in rules.guards],
            "start": rules.start and str(rules.start),
            "end": rules.end and str(rules.end),
            "split": rules.split != 0.5 and rules.split,
        }
        return _set(plain), _set(asdict(self.columns))


def keep_upload(folder: Path, name: str, content: bytes) -> Path:
    """Save an upload under its own name, or beside a different file that has that name."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / Path(name).name
    if not (path.is_file() and path.read_bytes() == content):
        path = unused(path)
        path.write_bytes(content)
    return path


def unused(path: Path) -> Path:
    """`path` or, if that is taken, the first of `name-2`, `name-3`... that is not."""
    names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    return next(name for name in names if not name.exists())


def _set(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _option(flag: str, value: object) -> str:
    """Joined by `=` where the value could be taken for a flag."""
    return flag + ("=" if str(value).startswith("-") else " ") + shlex.quote(str(value))
