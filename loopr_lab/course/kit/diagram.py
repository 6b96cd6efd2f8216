"""A lesson's flow as a row of steps to click through."""

from collections.abc import Sequence
from functools import partial

from ipywidgets import HTML, HBox, Layout

from loopr_lab.course.kit.content import Step
from loopr_lab.course.kit.markup import block, callout, numbered_list, prose
from loopr_lab.course.kit.panel import Panel, button, run_me
from loopr_lab.language import _


def diagram_view(steps: Sequence[Step]) -> Panel:
    detail = HTML(layout=Layout(min_height="5.5em"))

    def select(chosen: int) -> None:
        for index, box in enumerate(boxes):
            box.button_style = "primary" if index == chosen else ""
        step = steps[chosen]
        lead = _(
            "Step {number} of {count}: {name}",
            number=chosen + 1,
            count=len(steps),
            name=_sentence(step.name),
        )
        detail.value = callout("info", lead, step.text, _branch(step))

    boxes = [button(step.name, partial(select, index)) for index, step in enumerate(steps)]
    linked = [boxes[0], *(HBox([HTML("→"), box]) for box in boxes[1:])]
    select(0)

    flow = " → ".join(step.name for step in steps)
    details = numbered_list(
        f"<b>{prose(_sentence(s.name))}</b> {prose(s.text)}{_branch(s)}" for s in steps
    )
    fallback = callout("info", flow) + block(details) + run_me(_("click through the steps"))
    return Panel([HBox(linked, layout=Layout(flex_flow="row wrap")), detail], fallback, flow)


def _sentence(name: str) -> str:
    return name if name.endswith("?") else f"{name}."


def _branch(step: Step) -> str:
    return f"<br>↳ <i>{_('Otherwise:')}</i> {prose(step.otherwise)}" if step.otherwise else ""
