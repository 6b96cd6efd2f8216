from random import Random

from loopr_lab.course.kit.exercise import call, expect, require
from loopr_lab.course.lessons.keep_or_discard.trials import Measure, keep_rate, loop_rule
from loopr_lab.language import _

NIGHTS, TRIALS, BUDGET = 200, 500, 30


def greedy_rule(answer: object) -> str:
    for seed in range(NIGHTS):
        # Few distinct scores, so that ties are common.
        random = Random(seed)
        scores = {f"v{n}": random.randint(-2, 7) for n in range(random.randint(2, 8))}
        start, *ideas = scores
        expected = [start]
        for idea in ideas:
            if scores[idea] < scores[expected[-1]]:
                expected.append(idea)
        log: list[str] = []
        returned = call(answer, start, ideas, _logged(scores.__getitem__, log))
        kept = expect(returned, list, _("a list of versions"))
        require(
            len(log) == len(set(log)),
            _("Measure each version only once, and remember the best score so far."),
        )
        require(
            kept == expected[1:],
            _(
                "With the scores `{scores}`, starting from `v0`, the rule keeps `{expected}`, "
                "and yours returned `{kept}`.",
                scores=scores,
                expected=expected[1:],
                kept=kept,
            ),
        )
    return _("Your function followed the rule on {nights} made-up nights.", nights=NIGHTS)


def real_gain(answer: object) -> str:
    def rule(best: str, change: str, measure: Measure) -> object:
        log: list[str] = []
        said = call(answer, best, change, _logged(measure, log))
        require(len(log) <= BUDGET, _("Take at most {most} measurements.", most=BUDGET))
        require(said in (True, False), _("Return `True` or `False`."))
        return said

    useless, useful = keep_rate(rule, 0, trials=TRIALS), keep_rate(rule, 3, trials=TRIALS)
    require(
        keep_rate(rule, -3) <= 0.05,
        _("Your rule keeps changes that make the score worse. Lower is better here."),
    )
    rates = _(
        "Your rule kept {useless:.1%} of the changes that do nothing, "
        "and {useful:.1%} of the real gains.",
        useless=useless,
        useful=useful,
    )
    advice = _("The trials use many units, so compare the gain with the noise that you measure.")
    require(useless <= 0.05 and useful >= 0.8, f"{rates} {advice}")
    require(
        not rule("best", "change", {"best": 5.0, "change": 5.0}.__getitem__),
        _("With no noise at all, your rule keeps a tie. A tie is no gain."),
    )
    ours = _(
        "On the same trials, the loop's rule keeps {useless:.1%} and {useful:.1%}.",
        useless=keep_rate(loop_rule, 0, trials=TRIALS),
        useful=keep_rate(loop_rule, 3, trials=TRIALS),
    )
    return f"{rates} {ours}"


def _logged(measure: Measure, log: list[str]) -> Measure:
    def logging(version: str) -> float:
        log.append(version)
        return measure(version)

    return logging
