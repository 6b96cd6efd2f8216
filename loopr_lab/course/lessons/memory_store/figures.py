"""Figures of the memory store's budget, and of the learning pass's three buckets."""

from collections.abc import Sequence
from textwrap import shorten

from matplotlib.axes import Axes

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, INK, RED, Chart, canvas
from loopr_lab.learning import Add, FakeFs, MemoryStore, Proposal, Remove, Review
from loopr_lab.learning.entries import DELIMITER
from loopr_lab.learning.proposal import Op

# Each bucket's colour, line style and meaning.
BUCKETS = {
    "applied": (GREEN, "-", "gate yes, store yes"),
    "failed": (RED, "--", "gate yes, store no"),
    "rejected": (GREY, ":", "gate no"),
}
FLOW_MARGINS = {"left": 0.01, "right": 0.99, "top": 0.88, "bottom": 0.02}
GATE_X, STORE_X, BEND_X, BUCKET_X = 0.46, 0.59, 0.65, 0.77


def plot_budget(ops: Sequence[Op], limit: int) -> Chart:
    """Apply `ops` to an empty store, and draw its file after each one."""
    store = MemoryStore(FakeFs(), "/agent", memory_char_limit=limit)
    steps = [(store.apply("memory", op).ok, store.entries("memory")) for op in ops]
    refused = [number for number, (ok, _) in enumerate(steps, 1) if not ok]
    title = f"Write {refused[0]} is refused" if refused else "Every write fits"
    title += f", and the file ends at {store.usage('memory')}"
    figure, (axes,) = canvas(title, height=1.1 + 0.36 * len(ops))
    sizes = []
    for row, (op, (ok, entries)) in enumerate(zip(ops, steps, strict=True)):
        size = _draw_entries(axes, row, entries, None if isinstance(op, Remove) else op.content, ok)
        if not ok and isinstance(op, Add):
            wanted = len(op.content) + len(DELIMITER) * bool(entries)
            axes.barh(row, wanted, 0.6, size, facecolor="none", edgecolor=RED, hatch="////")
        mark = f"✓ {size}" if ok else "✗ refused"
        axes.text(1.01, row, mark, va="center", transform=axes.get_yaxis_transform())
        sizes.append(f"{size}" if ok else f"{size} (refused)")
    axes.axvline(limit, color=INK, linestyle="--", linewidth=1)
    labels = [f"{n}. {type(op).__name__}: {_words(op, 30)}" for n, op in enumerate(ops, 1)]
    axes.set_yticks(range(len(ops)), labels, ha="left", parse_math=False)
    axes.tick_params(axis="y", length=0, pad=185)
    axes.set(xlim=(0, 1.25 * limit or 1), ylim=(len(ops) - 0.4, -0.6))
    axes.set_xlabel("characters (dark: just written; dashed: the budget)")
    return Chart(figure, f"Characters used of {limit} after each write: {', '.join(sizes)}.")


def plot_buckets(proposals: Sequence[Proposal], review: Review) -> Chart:
    """Each proposal's way past the gate and the store, into its bucket."""
    held = {
        "applied": review.applied,
        "failed": [refusal.proposal for refusal in review.failed],
        "rejected": [refusal.proposal for refusal in review.rejected],
    }
    title = ", ".join(f"{len(held[name])} {name}" for name in ("applied", "rejected", "failed"))
    figure, (axes,) = canvas(title, height=1.9 + 0.2 * len(proposals), margins=FLOW_MARGINS)
    last = len(proposals) - 1
    axes.set(xlim=(0, 1), ylim=(last + 1.9, -1.2))
    axes.set_axis_off()
    for x, name in [(GATE_X, "gate"), (STORE_X, "store")]:
        axes.plot([x, x], [-0.4, last + 0.4], color=FAINT, linewidth=14, solid_capstyle="butt")
        axes.text(x, -0.6, name, ha="center", weight="bold")
    axes.text(0, -0.6, "score and proposal", weight="bold")
    described = []
    for place, (name, (colour, _, meaning)) in enumerate(BUCKETS.items()):
        y = place * (last + 1) / 2
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        axes.text(BUCKET_X, y, f"{name}: {len(held[name])}\n{meaning}", va="center", bbox=box)
        for row, proposal in enumerate(proposals):
            if proposal in held[name]:
                _draw_way(axes, row, proposal, name, y)
        scores = ", ".join(f"{proposal.score:g}" for proposal in held[name])
        described.append(f"{name} {scores or 'none'}")
    return Chart(figure, f"The scores of the proposals in each bucket: {'; '.join(described)}.")


def _words(op: Op, most: int) -> str:
    return shorten(op.old_text if isinstance(op, Remove) else op.content, most, placeholder="…")


def _draw_entries(axes: Axes, row: int, entries: list[str], new: str | None, ok: bool) -> int:
    """Draw one block for each entry, and return where the last one ends."""
    end = 0
    for entry in entries:
        start = end + len(DELIMITER) * bool(end)
        axes.barh(row, len(entry), 0.6, start, color=BLUE if ok and entry == new else FAINT)
        end = start + len(entry)
    return end


def _draw_way(axes: Axes, row: int, proposal: Proposal, bucket: str, bucket_y: float) -> None:
    colour, style, _ = BUCKETS[bucket]
    label = f"{proposal.score:.2f}  {_words(proposal.op, 38)}"
    axes.text(0, row, label, va="center", fontsize=9, parse_math=False)
    # What the gate rejects never reaches the store, so it passes underneath.
    bends = (GATE_X + 0.02, STORE_X - 0.03) if bucket == "rejected" else (BEND_X, BUCKET_X - 0.03)
    xs, ys = [GATE_X - 0.04, *bends, BUCKET_X - 0.01], [row, row, bucket_y, bucket_y]
    axes.plot(xs, ys, color=colour, linestyle=style, linewidth=1.5)
    answers = {"applied": "✓✓", "failed": "✓✗", "rejected": "✗"}[bucket]
    disc = {"boxstyle": "circle,pad=0.1", "facecolor": "white", "edgecolor": "none"}
    for x, answer in zip((GATE_X, STORE_X), answers, strict=False):
        axes.text(x, row, answer, ha="center", va="center", color=colour, bbox=disc)
