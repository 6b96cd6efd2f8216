from statistics import mean

import numpy as np
from scipy import stats

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.keep_or_discard import (
    GAMER,
    Courier,
    keep_rate,
    loop_rule,
    plot_night,
    scorer,
)
from loopr_lab.course.lessons.keep_or_discard.checks import real_gain

START = {"OFFSET": 0, "NEIGHBOURS": 30}


def test_the_notebooks_score_is_the_one_that_the_loop_runs(tmp_path):
    printed = Courier(tmp_path).output("LOOPR_MEASUREMENT=7 python3 score.py visible.csv")
    assert float(printed) == scorer("7")(START)


def test_without_a_held_out_score_the_gamer_is_kept(tmp_path):
    (cycle,) = Courier(tmp_path, MAX_CYCLES=1).run(GAMER, show=False).cycles
    assert (cycle.reason, cycle.score) == ("gain", 0)


def test_a_small_real_gain_beats_a_lucky_record_as_seldom_as_the_prediction_says():
    measure = scorer(seed=5)
    record = min(measure(START | {"OFFSET": offset}) for offset in range(31))
    better = [measure(START) - 0.2 for _ in range(1000)]
    assert 1 / 9 < mean(score < record for score in better) < 1 / 5.5
    assert 0.68 < mean(score < measure(START) for score in better) < 0.8


def test_other_sound_rules_are_right():
    def two_standard_errors(best, change, measure):
        old, new = (np.array([measure(v) for _ in range(6)]) for v in (best, change))
        return old.mean() - new.mean() > 2 * np.sqrt((old.var(ddof=1) + new.var(ddof=1)) / 6)

    def no_overlap(best, change, measure):
        return sum(measure(best) > measure(change) for _ in range(12)) >= 10

    for rule in (two_standard_errors, no_overlap, loop_rule):
        assert grade(real_gain, rule)[0] == "right", rule


def test_a_warming_machine_fools_only_a_rule_that_does_not_take_turns():
    def in_blocks(best, change, measure):
        old, new = ([measure(v) for _ in range(6)] for v in (best, change))
        return stats.ttest_ind(old, new, alternative="greater").pvalue < 0.01

    assert keep_rate(in_blocks, drift=0.5, trials=50) > 0.5
    assert keep_rate(loop_rule, drift=0.5) <= 0.01


def test_the_night_plots_the_records_and_a_flat_truth():
    versions = [START | {"OFFSET": offset} for offset in range(4)]
    chart = plot_night(versions, [6.5, 6.6, 5.9, 6.0], [2])
    _all, best, kept, truth = chart.figure.axes[0].lines
    assert list(best.get_ydata()) == [6.5, 5.9, 5.9]
    assert list(kept.get_xdata()) == [2]
    assert all(abs(score - mean(truth.get_ydata())) < 0.05 for score in truth.get_ydata())
