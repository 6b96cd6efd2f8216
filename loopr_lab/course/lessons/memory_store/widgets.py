"""A store to edit by hand, and the learning pass under two sliders."""

from ipywidgets import HTML, HBox, Layout, Text

from loopr_lab.course.kit.chart import Chart
from loopr_lab.course.kit.explorer import Explorer, slider
from loopr_lab.course.kit.markup import block, callout, table
from loopr_lab.course.kit.panel import Panel, button, run_me
from loopr_lab.course.lessons.memory_store.figures import plot_buckets
from loopr_lab.course.lessons.memory_store.story import (
    NOTES,
    PROPOSALS,
    nearly_full_store,
    review_with,
)
from loopr_lab.learning import Add, Err, Remove, Replace
from loopr_lab.learning.proposal import Op


class Workbench:
    """The lesson's nearly full store, and what it last said."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.store = nearly_full_store()
        self.said = callout("info", "Ready.", "Fill in the boxes, and press a button.")

    def apply(self, op: Op) -> None:
        result = self.store.apply("memory", op)
        if isinstance(result, Err):
            self.said = callout("bad", "✗ Err.", str(result.error))
        else:
            self.said = callout("good", "✓ Ok.", repr(op))

    def html(self) -> str:
        usage = self.store.usage("memory")
        meter = (
            f'<progress aria-label="budget" value="{usage.used}" max="{usage.limit}"></progress>'
        )
        rows = [(entry, len(entry)) for entry in self.store.entries("memory")]
        return block(f"{meter} <b>{usage}</b>") + table(["Entry", "Characters"], rows)


def workbench() -> Panel:
    bench, shown = Workbench(), HTML()
    old_text = _box("old_text", placeholder="part of one entry")
    content = _box("content", value=NOTES[-1])

    def press(op: Op | None) -> None:
        bench.apply(op) if op else bench.reset()
        shown.value = bench.said + bench.html()

    buttons = [
        button("Add", lambda: press(Add(content.value))),
        button("Replace", lambda: press(Replace(old_text.value, content.value))),
        button("Remove", lambda: press(Remove(old_text.value))),
        button("Start again", lambda: press(None)),
    ]
    press(None)
    fallback = bench.html() + run_me("add, replace and remove entries")
    text = f"A store at {bench.store.usage('memory')}"
    return Panel([old_text, content, HBox(buttons), shown], fallback, text)


def three_buckets() -> Explorer:
    return Explorer(
        _draw_buckets,
        threshold=slider("Gate's threshold", 0.7, 0.0, 1.0, 0.05, ".2f"),
        budget=slider("Store's budget", 80, 0, 160),
    )


def _draw_buckets(threshold: float, budget: int) -> Chart:
    # A slider's 0.7 can arrive as 0.7000000000000001.
    return plot_buckets(PROPOSALS, review_with(round(threshold, 2), budget))


def _box(label: str, **traits: str) -> Text:
    layout = Layout(width="36em", max_width="95%")
    return Text(description=label, continuous_update=False, layout=layout, **traits)
