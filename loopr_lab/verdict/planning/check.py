"""Whether a plan came first. The order is git's ancestry, because a commit can carry any date."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loopr_lab.errors import InputError, Refused
from loopr_lab.files import decode, fold
from loopr_lab.git import Git, GitError
from loopr_lab.language import N_, Printable, _
from loopr_lab.verdict.planning.storage import PLAN_FILE, plan_path
from loopr_lab.verdict.planning.wording import guard_line
from loopr_lab.verdict.rules import RULES, spelled
from loopr_lab.verdict.terms import Guardrail

if TYPE_CHECKING:
    from loopr_lab.verdict.planning.page import Page

MINIMUM = "nimum|nim[oa]|min.n"  # in each label of the minimum N, which every plan has


@dataclass(frozen=True)
class CommittedPlan(Printable):
    """What was agreed. `first_keep` is the subject of the first keep after it, if there is one."""

    path: Path
    min_n: int
    guards: tuple[Guardrail, ...]
    first_keep: str | None
    follows_another: bool = False  # the keeps before it had a plan of their own

    def __str__(self) -> str:
        wording = N_("OK: {name} is committed, and there is no keep: commit yet")
        if self.first_keep is not None:
            wording = N_("OK: {name} was committed before {keep!r}, and its rules have not changed")
        elif self.follows_another:
            wording = N_("OK: {name} is a new plan, and covers only keep: commits from now on")
        first = _(wording, name=self.path.name, keep=self.first_keep)
        guards = (guard_line(guard, guard.better is None) for guard in self.guards)
        return "\n".join([first, _("Minimum N: {n} an arm", n=self.min_n), *guards])


class Version(NamedTuple):
    """The page at one point of the history, or None if there was none."""

    when: str
    content: bytes | None


class Keep(NamedTuple):
    subject: str
    parents: list[str]
    before: Version
    after: Version


def check_plan(path: str | Path = PLAN_FILE) -> CommittedPlan:
    """Refuse unless a full plan was committed before its `keep:` commits, and has not changed.

    Earlier keeps must have had a plan too: another page, or this one with another hypothesis.
    """
    path = plan_path(path).resolve()
    git = Git(path.parent)
    keeps, committed = _history(git, path.name)
    on_disk = Version(_("on disk"), path.read_bytes() if path.exists() else None)
    current = _page(path.name, committed)
    _require_same_rules(path.name, current, on_disk, _("Commit it"))

    own = list(takewhile(lambda k: not _had_another_plan(git, k, current), reversed(keeps)))[::-1]
    versions = [*(version for keep in own for version in (keep.before, keep.after)), committed]
    agreed = _page(path.name, versions[0])
    advice = _(
        "Rules that follow a result test nothing. A new experiment needs a new Hypothesis line, "
        "or a page of its own"
    )
    for earlier, version in pairwise(versions):
        if version.content != earlier.content:
            _require_same_rules(path.name, agreed, version, advice)
    guards, first_keep = tuple(agreed.guards.values()), own[0].subject if own else None
    return CommittedPlan(path, agreed.values["min_n"], guards, first_keep, own != keeps)


def _history(git: Git, name: str) -> tuple[list[Keep], Version]:
    """Each commit behind HEAD whose subject starts with `keep:`, ancestors first; and HEAD."""
    if git("rev-parse", "--is-shallow-repository") == "true":
        raise InputError(_("this is a shallow clone; run `git fetch --unshallow` for its history"))
    search = ("--regexp-ignore-case", "--grep=^ *keep:", "--ignore-missing", "HEAD", "--")
    listed = git("rev-list", "--topo-order", "--reverse", "--format=%H %P%x00%s", *search)
    lines = (line.partition("\0") for line in listed.split("\n"))
    found = [(ids.split(), text) for ids, _nul, text in lines if fold(text).startswith("keep:")]

    commits = ["HEAD", *(commit for ids, _subject in found for commit in ids)]
    asked = os.fsencode("".join(f"{commit}:./{name}\n" for commit in commits))
    answers = git("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
    blobs = {commit: blob for commit, blob in zip(commits, answers, strict=True) if blob.isalnum()}
    texts = {blob: git.output("cat-file", "blob", blob) for blob in set(blobs.values())}

    def version(when: str, among: list[str]) -> Version:
        return Version(when, next((texts[blobs[c]] for c in among if c in blobs), None))

    keeps = []
    for (commit, *parents), subject in found:
        before = version(_("before {keep!r}", keep=subject), parents)
        after = version(_("in {keep!r}", keep=subject), [commit])
        keeps.append(Keep(subject, parents, before, after))
    return keeps, version(_("in the last commit"), ["HEAD"])


def _had_another_plan(git: Git, keep: Keep, current: "Page") -> bool:
    """Whether `keep` followed the plan of another experiment, on this page or on another."""
    if keep.after.content is not None:
        with suppress(Refused):
            then = _page("", keep.after)
            is_another = fold(then.hypothesis) != fold(current.hypothesis)
            return is_another and keep.before.content is not None and bool(_changes(then, current))
        return False
    for parent in keep.parents:
        with suppress(GitError):  # which is how grep says that it found nothing
            found = git("grep", "-liz", "--full-name", "-Ee", MINIMUM, parent, "--", ":/*.md")
            for name in filter(None, found.split("\0")):
                with suppress(Refused):
                    return bool(_page(name, Version("", git.output("cat-file", "blob", name))))
    return False


def _page(name: str, version: Version) -> "Page":
    from loopr_lab.verdict.planning.page import Page

    place = {"name": name, "when": version.when}
    if version.content is None:
        raise Refused(
            _("REFUSED: there is no {name} {when}. Commit the plan before any keep", **place)
        )
    try:
        page = Page(decode(version.content, name))
    except InputError as error:
        raise Refused(_("REFUSED: {name} {when}: {error}", error=error, **place)) from None
    if not page.guards:
        raise Refused(_("REFUSED: {name} {when} names no guardrail", **place))
    return page


def _require_same_rules(name: str, old: "Page", new: Version, advice: str) -> None:
    if changes := _changes(old, _page(name, new)):
        refusal = _("REFUSED: {name} has other rules {when}", name=name, when=new.when)
        raise Refused(f"{refusal}: {changes}. {advice}")


def _changes(before: "Page", after: "Page") -> str:
    old, new, unset = _rules(before), _rules(after), _("not set")
    changed = (rule for rule in old | new if old.get(rule) != new.get(rule))
    return "; ".join(
        f"{rule} ({old.get(rule, unset)} → {new.get(rule, unset)})" for rule in changed
    )


def _rules(page: "Page") -> dict[str, str]:
    """What binds a verdict, by label. A page may lack the metric, so it need not make `Rules`."""
    said = {"split": 0.5, **page.values}
    rules = {_(rule.label): spelled(said[name]) for name, rule in RULES.items() if name in said}
    for name, guard in page.guards.items():
        rules[_("guardrail {column}", column=name)] = spelled(guard).removeprefix(f"{name}:")
    return rules | {_("the direction"): said.get("better", "higher")}
