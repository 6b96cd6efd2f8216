"""A store to edit by hand."""

from collections.abc import Sequence

from ipywidgets import HTML, HBox, Layout, Text

from loopr_lab.course.kit.markup import block, callout, table
from loopr_lab.course.kit.panel import Panel, button, run_me
from loopr_lab.course.lessons.memory_store.checks import store_with
from loopr_lab.language import _
from loopr_lab.learning import Add, Err, MemoryStore, Op, Remove, Replace


def workbench(notes: Sequence[str], budget: int) -> Panel:
    """A store with those of `notes` that fit, and the last note ready to add."""
    store, shown = store_with(notes, budget), HTML()
    old_text = _box("old_text", placeholder=_("a part of one entry, for Replace and Remove"))
    content = _box("content", value=notes[-1])

    def apply(op: Op) -> None:
        result = store.apply("memory", op)
        if isinstance(result, Err):
            shown.value = callout("bad", "✗ Err.", str(result.error)) + _contents(store)
        else:
            shown.value = callout("good", "✓ Ok.", repr(op)) + _contents(store)

    def start() -> None:
        nonlocal store
        store, old_text.value, content.value = store_with(notes, budget), "", notes[-1]
        shown.value = callout("info", _("Fill in the boxes, and press a button.")) + _contents(
            store
        )

    buttons = [
        button("Add", lambda: apply(Add(content.value))),
        button("Replace", lambda: apply(Replace(old_text.value, content.value))),
        button("Remove", lambda: apply(Remove(old_text.value))),
        button(_("Start again"), start),
    ]
    start()
    fallback = _contents(store) + run_me(_("add, replace and remove entries"))
    return Panel([old_text, content, HBox(buttons), shown], fallback, str(store.usage("memory")))


def _contents(store: MemoryStore) -> str:
    usage = store.usage("memory")
    meter = f'<progress aria-label="{usage}" value="{usage.used}" max="{usage.limit}"></progress>'
    rows = [(entry, len(entry)) for entry in store.entries("memory")]
    return block(f"{meter} <b>{usage}</b>") + table([_("Entry"), _("Characters")], rows)


def _box(label: str, **traits: str) -> Text:
    layout = Layout(width="40em", max_width="95%")
    return Text(description=label, continuous_update=False, layout=layout, **traits)
