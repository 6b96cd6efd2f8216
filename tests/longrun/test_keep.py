from collections import Counter
from random import Random

import pytest
from scipy import stats

from benchmarks.keep import NOISES, careful, false_keeps, greedy, true_keeps
from loopr_lab.longrun.keep import STEADY, Keeper, _z


def noisy(seed, spread=1.0, part=0):
    """A score for versions that are (true visible score, true hidden score)."""
    rng = Random(seed)
    return lambda version: version[part] + rng.gauss(0, spread)


def test_ideas_that_do_nothing_are_rarely_kept_and_cost_at_most_twice_the_measurements():
    keeps, taken = false_keeps(careful, NOISES["normal noise"], runs=200)
    greedy_keeps, greedy_taken = false_keeps(greedy, NOISES["normal noise"], runs=200)
    assert greedy_keeps == pytest.approx(3.0, abs=0.3)
    assert keeps <= 0.15
    assert taken <= 2 * greedy_taken


@pytest.mark.parametrize("noise", list(NOISES)[1:])
def test_skewed_coarse_or_drifting_noise_is_no_gain(noise):
    assert false_keeps(careful, NOISES[noise], runs=60)[0] <= 0.2


def test_a_gain_of_three_standard_deviations_is_kept_nine_times_in_ten():
    assert true_keeps(careful, 3, after=0, runs=400) >= 0.9


@pytest.mark.parametrize(("better", "kept"), [("higher", [12, 13]), ("lower", [9])])
def test_a_score_with_no_noise_is_measured_once_a_cycle_and_a_tie_is_discarded(better, kept):
    taken = Counter()

    def score(version):
        taken[version[0]] += 1
        return version[1]

    keeper = Keeper((0, 10), score, better=better)
    ideas = list(enumerate([10, 12, 12, 9, 13, 9], start=1))
    assert [idea[1] for idea in ideas if keeper.judge(idea).kept] == kept
    assert taken == {0: STEADY} | dict.fromkeys(range(1, 7), 1)


def test_a_rate_that_starts_at_zero_has_its_noise_measured_once_it_rises():
    def later_keeps(seed):
        rng = Random(seed)

        def rate(chance):
            return sum(rng.random() < chance for _case in range(50)) / 50

        keeper = Keeper(0, rate, better="higher", hidden=rate)
        assert keeper.judge(0.4).kept
        assert len(set(keeper.hidden_scores)) > 1
        return sum(keeper.judge(0.4).kept for _idea in range(30))

    assert sum(map(later_keeps, range(100))) / 100 <= 0.15


def test_rounding_is_a_tie():
    assert Keeper(0.3, float, better="higher").judge(0.1 + 0.2).reason == "no_gain"


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e200])
def test_the_scores_unit_and_direction_do_not_matter(scale):
    def reasons(factor, better):
        score = noisy(7)
        keeper = Keeper((0,), lambda version: factor * score(version), better=better)
        return [keeper.judge((true,)).reason for true in (0, 0, 1, 5, 5, 0, 6, 12)]

    assert reasons(-scale, "lower") == reasons(1, "higher")
    assert {"gain", "no_gain"} <= set(reasons(1, "higher"))


def test_a_keep_must_not_worsen_a_steady_held_out_score():
    keeper = Keeper((0, 5), lambda v: v[0], better="higher", hidden=lambda v: v[1])
    reasons = [keeper.judge(version).reason for version in [(1, 4.99), (1, 5), (2, 7), (3, 6)]]
    assert reasons == ["hidden_worse", "gain", "gain", "hidden_worse"]
    assert keeper.best == (2, 7)


def test_a_noisy_held_out_score_vetoes_harm_and_seldom_anything_else():
    def vetoes(held_out):
        keepers = (
            Keeper((0, 0), lambda v: v[0], better="higher", hidden=noisy(seed, part=1))
            for seed in range(200)
        )
        return sum(not keeper.judge((1, held_out)).kept for keeper in keepers) / 200

    assert vetoes(-3) >= 0.98
    assert vetoes(0) <= 0.06


def test_the_new_best_score_leaves_out_the_lucky_first_look():
    luck, score = [1000], noisy(1)
    keeper = Keeper((0,), lambda v: luck.pop() if v[0] and luck else score(v), better="higher")
    decision = keeper.judge((10,))
    assert (decision.kept, decision.scores[0]) == (True, 1000)
    assert decision.score == pytest.approx(10, abs=2)
    assert max(keeper.best_scores) < 20


@pytest.mark.parametrize("works", range(7))
def test_an_error_at_any_measurement_leaves_the_best_as_it_was(works):
    left, score = iter(range(works)), noisy(1)

    def crashing(version):
        if version[0] and next(left, None) is None:
            raise OSError
        return score(version)

    keeper = Keeper((0,), crashing, better="higher")
    with pytest.raises(OSError, match=r"^$"):
        keeper.judge((50,))
    assert keeper.best == (0,)
    assert max(keeper.best_scores) < 10


def test_z_agrees_with_scipy():
    old = [0.0, 1.0, 2.0, 0.5, 1.5, 1.0]
    for gain in (-2, -0.3, 0.5, 1.5, 2.5):
        new = [value + gain for value in old]
        exact = stats.norm.isf(stats.ttest_ind(new, old, alternative="greater").pvalue)
        assert _z(new, old) == pytest.approx(exact, abs=0.02)
