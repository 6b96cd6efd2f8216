import math

from loopr_lab.course.kit.exercise import number, require


def reply_rate(answer: object) -> str:
    rate = number(answer)
    require(0 <= rate <= 1, f"{rate:g} is not between 0 and 1. This course writes 50% as 0.5.")
    require(math.isclose(rate, 34 / 200), f"A rate of {rate:g} would be {200 * rate:g} replies.")
    return "That is 17%. Lesson 1 is about the clinic's two tries at getting more replies."
