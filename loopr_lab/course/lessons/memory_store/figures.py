"""The memory store's budget, write by write."""

from collections.abc import Sequence
from textwrap import shorten

from matplotlib.axes import Axes

from loopr_lab.course.kit.chart import BLUE, FAINT, INK, RED, Chart, canvas
from loopr_lab.language import _
from loopr_lab.learning import Add, FakeFs, MemoryStore, Op, Remove
from loopr_lab.learning.entries import DELIMITER


def plot_budget(ops: Sequence[Op], limit: int) -> Chart:
    """Apply `ops` to an empty store, and draw its file after each one."""
    store = MemoryStore(FakeFs(), "/agent", memory_char_limit=limit)
    steps = [(store.apply("memory", op).ok, store.entries("memory")) for op in ops]
    usage = store.usage("memory")
    title = _("Every write fits, and the file ends at {usage}", usage=usage)
    if refused := [number for number, (ok, _entries) in enumerate(steps, 1) if not ok]:
        title = _("Write {n} is refused, and the file ends at {usage}", n=refused[0], usage=usage)
    figure, (axes,) = canvas(title, height=1.1 + 0.36 * len(ops))
    sizes = []
    for row, (op, (ok, entries)) in enumerate(zip(ops, steps, strict=True)):
        size = _draw_entries(axes, row, entries, text_of(op) if ok else None)
        if not ok and isinstance(op, Add):
            wanted = len(op.content) + len(DELIMITER) * bool(entries)
            axes.barh(row, wanted, 0.6, size, facecolor="none", edgecolor=RED, hatch="////")
        mark = f"✓ {size}" if ok else _("✗ refused")
        axes.text(1.01, row, mark, va="center", transform=axes.get_yaxis_transform())
        sizes.append(str(size) if ok else _("{size} (refused)", size=size))
    axes.axvline(limit, color=INK, linestyle="--", linewidth=1)
    labels = [f"{n}. {type(op).__name__}: {text_of(op)}" for n, op in enumerate(ops, 1)]
    labels = [shorten(label, 50, placeholder="…") for label in labels]
    axes.set_yticks(range(len(ops)), labels, ha="left", parse_math=False)
    axes.tick_params(axis="y", length=0, pad=235)
    axes.set(xlim=(0, 1.35 * limit or 1), ylim=(len(ops) - 0.4, -0.6))
    axes.set_xlabel(_("characters (dark: just written; dashed: the budget)"), fontsize=9)
    alt = _(
        "Characters used of {limit} after each write: {sizes}.", limit=limit, sizes=", ".join(sizes)
    )
    return Chart(figure, alt)


def text_of(op: Op) -> str:
    return op.old_text if isinstance(op, Remove) else op.content


def _draw_entries(axes: Axes, row: int, entries: list[str], new: str | None) -> int:
    """Draw one block for each entry, and return where the last one ends."""
    end = 0
    for entry in entries:
        start = end + len(DELIMITER) * bool(end)
        axes.barh(row, len(entry), 0.6, start, color=BLUE if entry == new else FAINT)
        end = start + len(entry)
    return end
