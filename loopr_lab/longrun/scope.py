"""Which paths the agent may change. All paths are relative to the repository's top."""

import fnmatch
import os
import re
from collections.abc import Iterable
from glob import glob
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.longrun.scaffold import RUN_FILES, RUNS
from loopr_lab.longrun.settings import Settings, fill_in

# What tools leave behind whoever runs them, with or without a .gitignore.
CACHE = re.compile(
    r"(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.coverage|\.DS_Store)(/|$)"
)
# What steers a test run or a checkout from any folder. Only its own name in PERMITTED frees it.
STEERING = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini"
    r"|(_?pytest|pluggy|unittest|sitecustomize|usercustomize|loopr_plugin)"
    r"(\.pyc?|/__(init|main)__\.pyc?)"
    r"|[^/]+\.dist-info/entry_points\.txt|(GNUm|M|m)akefile|package\.json|\.npmrc"
    r"|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|\.gitattributes|\.lfsconfig)$"
)
DEPENDENCIES = re.compile(
    r"(^|/)([^/]*(requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)|[^/]*[.-]lock(\.\w+)?|Pipfile"
    r"|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml|package\.json|Cargo\.toml|go\.(mod|sum)"
    r"|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?)$"
)
LEFT_OUT = re.compile(r"--[\w-]*(ignore|exclude|deselect)[\w-]*[= ]\S+", re.IGNORECASE)
MEMORY_FILES = ("MEMORY.md", "USER.md", "MEMORY.md.lock", "USER.md.lock")
CODE = (
    *(".py", ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".sh", ".bats"),
    *(".rs", ".go", ".java", ".kt", ".scala", ".rb", ".php", ".c", ".cc", ".cpp", ".cs"),
    *(".swift", ".dart", ".exs", ".hs", ".jl", ".lua", ".pl", ".t", ".R", ".zig"),
)
TEST = re.compile(r"(^|/)(tests?|specs?|testes|__tests__|testdata)/|(^|/)test_|[._](test|spec)\.")
JUDGING_SCRIPT = re.compile(
    r"\.(ba)?sh$|(^|/)(run_?|check_?)?(tests?|score|bench(mark)?|eval(uate)?|measure)\.\w+$"
)


class Scope:
    def __init__(self, settings: Settings, top: Path, run_folder: Path) -> None:
        def locate(paths: Iterable[str | Path]) -> list[str]:
            return [os.path.relpath(settings.project / path, top) for path in paths]

        def named_in(*commands: str) -> set[str]:
            words = re.findall(r"[^\s;&|'\"=:<>()]+", " ".join(commands))
            return set(locate(words)) - {"."}

        def used_by(*commands: str) -> set[str]:
            texts = (LEFT_OUT.sub("", fill_in(text, settings.variables)) for text in commands)
            return {path for word in named_in(*texts) for path in glob(word, root_dir=top)}  # noqa: PTH207

        self.run_folder, self.project = locate([run_folder, "."])
        self.permitted, protected = locate(settings.permitted), locate(settings.protected)
        for path in self.permitted:
            if f"{path}/".startswith("../"):
                raise InputError(_("the permitted path {path} is outside the project", path=path))
            if covering(protected).match(path):
                raise InputError(_("the permitted path {path} is protected too", path=path))

        visible = (settings.quick_test, settings.final_test, settings.score)
        hidden = (settings.hidden_test, settings.hidden_score)
        self.used_openly, self.used_in_hiding = used_by(*visible), used_by(*hidden)
        named = (path for path in named_in(*visible, *hidden) if os.access(top / path, os.F_OK))
        scripts = set(filter(JUDGING_SCRIPT.search, named))
        self._protected = covering([*protected, *(scripts - set(self.permitted))])
        self.listed_as_protected = protected
        self._permitted = covering(self.permitted)
        self._setup_files = named_in(settings.setup)
        # Run folders and the memory are no part of the project, even with PERMITTED=".".
        own = [Path(RUNS), run_folder, *(run_folder / name for name in RUN_FILES)]
        own += [settings.memory_dir / name for name in MEMORY_FILES if settings.memory_dir]
        self.is_the_loops = covering(set(locate(own)) - {"."}).match

    def is_protected(self, path: str) -> bool:
        is_steering = STEERING.search(path) and path not in self.permitted
        return bool(is_steering or self._protected.match(path))

    def is_permitted(self, path: str) -> bool:
        is_listed = bool(self._permitted.match(path))
        return is_listed and not (self.is_protected(path) or self.is_the_loops(path))

    def is_extra_test(self, path: str) -> bool:
        """Whether a new file here is a test that the person gets, and the judgement leaves out."""
        is_test = bool(TEST.search(path)) and not STEERING.search(path)
        return is_test and not (self.is_permitted(path) or self.is_the_loops(path))

    def is_dependency_file(self, path: str) -> bool:
        return bool(DEPENDENCIES.search(path)) or path in self._setup_files


def covering(listed: Iterable[str]) -> re.Pattern[str]:
    """Matches each listed path or pattern, and everything below it."""
    patterns = []
    for item in listed:
        patterns.append("(?:)" if item == "." else rf"{re.escape(item)}(/|\Z)")
        if re.search(r"[*?\[]", item):
            patterns += [fnmatch.translate(s + end) for s in _spellings(item) for end in ("", "/*")]
    return re.compile("|".join(patterns) or "(?!)")


def _spellings(pattern: str) -> list[str]:
    """As in git, `**/` also stands for no folder at all, which fnmatch does not know."""
    head, stars, tail = pattern.partition("**/")
    return [head + s + rest for s in (stars, "") for rest in _spellings(tail)] if stars else [head]
