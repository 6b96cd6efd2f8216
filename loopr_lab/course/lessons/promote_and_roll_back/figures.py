"""A loop folder as a listing, and its version history as a figure."""

from collections.abc import Sequence

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, RED, Chart, canvas
from loopr_lab.git import Git
from loopr_lab.language import N_, _
from loopr_lab.promotion import Entry, Loop, Promoted, RolledBack, Started

MOVES = {
    Started: (N_("start"), BLUE, "s"),
    Promoted: (N_("promote"), GREEN, "^"),
    RolledBack: (N_("roll back"), RED, "v"),
}


def show(loop: Loop) -> None:
    """Print what `versoes/` holds, and the folder's commits."""
    for path in sorted((loop.folder / "versoes").iterdir()):
        print(f"versoes/{path.name}" + (f" → {path.readlink()}" if path.is_symlink() else ""))
    print(Git(loop.folder)("log", "--reverse", "--format=commit: %s"))


def plot_history(ledger: Sequence[Entry]) -> Chart:
    """Which version was current after each promotion and rollback."""
    moves = [entry for entry in ledger if isinstance(entry, Started | Promoted | RolledBack)]
    versions = list(dict.fromkeys(move.version for move in moves))
    levels = [versions.index(move.version) for move in moves]
    title = _("{version} is current, and no version was deleted", version=moves[-1].version)
    figure, (axes,) = canvas(title, height=1.3 + 0.4 * len(versions))
    end = len(moves) - 0.4
    for level in range(len(versions)):
        axes.hlines(level, levels.index(level), end, color=FAINT, linewidth=9)
    axes.step([*range(len(moves)), end], [*levels, levels[-1]], where="post", color=BLUE)
    names = []
    for position, (move, level) in enumerate(zip(moves, levels, strict=True)):
        name, colour, marker = MOVES[type(move)]
        axes.plot(position, level, color=colour, marker=marker, markersize=10)
        names.append(_(name))
    axes.set_xticks(range(len(moves)), names)
    axes.set_yticks(range(len(versions)), versions)
    axes.set(
        ylim=(-0.5, len(versions) - 0.5),
        xlabel=_("line: the current version; grey bar: its folder exists"),
    )
    path = ", ".join(f"{name} → {move.version}" for name, move in zip(names, moves, strict=True))
    return Chart(figure, _("The current version after each step: {steps}.", steps=path))
