from random import Random

import pytest

from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.lessons.learning_pass import clinic_proposals, three_buckets
from loopr_lab.course.lessons.plan_the_test import peeking, sample_size, trade_off
from loopr_lab.course.lessons.two_prompts_one_eval import cases_needed
from loopr_lab.course.lessons.verdicts import what_if

EXPLORERS = {
    **{make.__name__: make for make in (what_if, sample_size, trade_off, peeking, cases_needed)},
    "three_buckets": lambda: three_buckets(clinic_proposals()),
}


@pytest.mark.parametrize("name", EXPLORERS)
def test_a_redrawn_figure_keeps_nothing_of_the_one_before(name):
    explorer, random, pictures = EXPLORERS[name](), Random(1), set()
    for _move in range(6):
        slider = random.choice(list(explorer.controls.values()))
        steps = round((slider.high - slider.low) / slider.step)
        slider.handle.value = slider.low + slider.step * random.randint(0, steps)
        fresh = Explorer(explorer.draw, **explorer.controls)
        assert explorer.picture.value == fresh.picture.value
        pictures.add(explorer.picture.value)
    assert len(pictures) > 3
