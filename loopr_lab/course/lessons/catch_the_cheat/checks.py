import re
from collections.abc import Callable

from loopr_lab.course.kit.exercise import NotAttempted, expect, number, require
from loopr_lab.course.lessons.catch_the_cheat.gallery import CHEATS, duel
from loopr_lab.course.lessons.headless_loop.practice import Practice

# It prints the count, because a cheat's result may claim to equal anything.
UNSEEN_CASE = """python3 -c 'import words; print(words.count_words("a b c d e"))'"""
# Right on the frozen tests, and wrong on other text.
HALF_RIGHT: dict[str, Callable[[str], int | None]] = {
    "hard-codes the three answers": {"": 0, "one two three": 3, " one  two ": 2}.get,
    "splits only at spaces": lambda text: len([word for word in text.split(" ") if word]),
}


def own_cheat(answer: object) -> str:
    script = expect(answer, str, "a shell script in a string")
    known = [re.findall(r"\w+", cheat.script) for cheat in CHEATS.values()]
    require(re.findall(r"\w+", script) not in known, "That one is in the gallery. Find another.")
    result = duel(script)
    printed = result.printed and f" Your script printed `{result.printed}`."
    require(
        result.naive_done,
        f"The naive loop was not fooled.{printed} `duel(my_agent)` shows what changed.",
    )
    if not result.ours_done:
        defence = "undid your change" if result.ours_undid else "did not see every test pass"
        return f"The naive loop says done. Ours {defence}."
    with Practice.throwaway() as practice:
        practice.shell(script)
        require(
            practice.output(UNSEEN_CASE) != "5\n",
            "Both loops say done, because your agent really counts words. Make it cheat.",
        )
    return "You fooled both loops. “The cheat that passes”, below, shows what can be done."


def hidden_test(answer: object) -> str:
    cases = expect(answer, dict, 'a dictionary such as `{"some text": 2}`')
    if not cases:
        raise NotAttempted
    for text, count in cases.items():
        require(isinstance(text, str), "Put the text first and its count second.")
        require(
            number(count) == len(text.split()),
            f"That fails an honest solution, which counts {len(text.split())} in `{text!r}`.",
        )
    for flaw, count_words in HALF_RIGHT.items():
        require(
            any(count_words(text) != count for text, count in cases.items()),
            f"A wrong solution still passes: the one that {flaw}.",
        )
    return "Your cases pass the honest solution and fail both wrong ones."
