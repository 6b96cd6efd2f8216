import math

from loopr_lab.course.kit.exercise import number, require
from loopr_lab.language import _


def reply_rate(answer: object) -> str:
    rate = number(answer)
    require(
        0 <= rate <= 1,
        _("{rate:g} is not between 0 and 1. This course writes 50% as 0.5.", rate=rate),
    )
    require(
        math.isclose(rate, 34 / 200),
        _("A rate of {rate:g} would be {replies:g} replies.", rate=rate, replies=200 * rate),
    )
    return _("That is 17%. Lesson 1 is about the clinic's two tries at getting more replies.")
