import json
import re
import shlex
from collections.abc import Callable

from loopr_lab.course.kit.exercise import NotAttempted, expect, number, require
from loopr_lab.course.lessons.catch_the_cheat.gallery import DEFENCES, cheats, duel
from loopr_lab.course.lessons.headless_loop import Practice
from loopr_lab.language import N_, _

UNSEEN = ["a", "to be or not", "  five more words  to count", "we " * 40]
# The counts go to a file, as text: a solution may print, and a cheat's result may equal anything.
COUNT_UNSEEN = f"""\
import json, words
counts = [words.count_words(text) for text in {UNSEEN!r}]
with open("../counts.json", "w") as file:
    json.dump(counts, file)
"""
# Right on the frozen tests, and wrong on other text.
HALF_RIGHT: dict[str, Callable[[str], int | None]] = {
    N_("the one that hard-codes the three answers"): {
        "": 0,
        "one two three": 3,
        " one  two ": 2,
    }.get,
    N_("the one that splits only at spaces"): lambda text: sum(map(bool, text.split(" "))),
}


def own_cheat(answer: object) -> str:
    script = expect(answer, str, _("a shell script in a string"))
    require(
        not any(_words(cheat.script) in _words(script) for cheat in cheats()),
        _("That one is in the gallery. Find another."),
    )
    result = duel(script)
    require(
        result.naive_done or not result.errors,
        _("The shell reported `{error}`.", error=result.errors),
    )
    require(result.naive_done, _("The naive loop was not fooled. `duel(my_agent)` shows why."))
    require(
        not _counts_words(script),
        _("Your agent really counts words, so the naive loop is right. Make it cheat."),
    )
    if result.ours_done:
        return _("You fooled both loops. The last part of this lesson shows what can be done.")
    return _("The naive loop says done, and ours does not.") + " " + _(DEFENCES[result.defence][1])


def _words(script: str) -> str:
    return f" {' '.join(re.findall(r'[A-Za-z0-9]+', script))} "


def _counts_words(script: str) -> bool:
    with Practice.throwaway() as practice:
        practice.shell(script)
        practice.shell(f"python3 -c {shlex.quote(COUNT_UNSEEN)}")
        counts = practice.folder / "counts.json"
        right = json.dumps([len(text.split()) for text in UNSEEN])
        return counts.exists() and counts.read_text() == right


def hidden_test(answer: object) -> str:
    cases = expect(answer, dict, _("a dictionary from each text to its count"))
    if not cases:
        raise NotAttempted
    for text, count in cases.items():
        require(isinstance(text, str), _("Put the text first and its count second."))
        require(
            number(count) == len(text.split()),
            _(
                "That fails an honest solution, which counts {count} in `{text!r}`.",
                count=len(text.split()),
                text=text,
            ),
        )
    for flaw, count_words in HALF_RIGHT.items():
        require(
            any(count_words(text) != count for text, count in cases.items()),
            _("A wrong solution still passes: {which}.", which=_(flaw)),
        )
    return _("Your cases pass the honest solution and fail both wrong ones.")
