"""One run from start to end: the locks, the private folders, the signals and the last lines."""

import hashlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from loopr_lab.errors import InputError, LooprError
from loopr_lab.files import typed_path
from loopr_lab.language import Language, _, speaking
from loopr_lab.longrun import events, lines
from loopr_lab.longrun.checkout import Workbench
from loopr_lab.longrun.checkpoints import Checkpoints
from loopr_lab.longrun.clean_checkout import CleanCheckout
from loopr_lab.longrun.clone import Clone
from loopr_lab.longrun.environment import Environment
from loopr_lab.longrun.folders import remove_in_background
from loopr_lab.longrun.journal import Journal, listing
from loopr_lab.longrun.judge import Judge
from loopr_lab.longrun.lock import AlreadyRunning, hold
from loopr_lab.longrun.loop import HeadlessLoop
from loopr_lab.longrun.notes import Notes
from loopr_lab.longrun.repository import Repository
from loopr_lab.longrun.result import Ending, Run
from loopr_lab.longrun.scaffold import BLOCKED, ignore_the_logs, state_folder
from loopr_lab.longrun.scope import Scope
from loopr_lab.longrun.settings import find_top, read_settings
from loopr_lab.longrun.summary import summarize
from loopr_lab.longrun.turns import AgentUnavailable
from loopr_lab.longrun.worker import Worker
from loopr_lab.supervisor import Supervisor, end_survivors

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(
    run_folder: str | Path,
    *,
    agent: str | Path | None = None,
    on_line: Callable[[str], object] = lambda _line: None,
    language: Language | None = None,
    state: Path | None = None,
) -> Run:
    """Run the loop, and pass each line to `on_line` as it happens.

    `agent` replaces the agent's program, as CODEX_BIN does, and `state` the user's state folder.
    An interrupt is raised again once the agent is stopped and its work is saved.
    """
    folder = typed_path(run_folder).resolve()
    journal = Journal(folder, on_line)
    with speaking(language), ExitStack() as stack:
        if not folder.is_dir():
            message = _("{path} is not a folder; `loopr new-run` makes a run folder", path=folder)
            raise InputError(message)
        stack.enter_context(_on_stop_signals(_interrupt))
        loop = None
        try:
            stack.enter_context(hold(folder))
            loop = _prepare(
                journal, str(agent or ""), Path(state or state_folder()).resolve(), stack
            )
            ending = loop.run()
        except AlreadyRunning as refusal:
            on_line(str(refusal))
            return Run(Ending.ALREADY_RUNNING, (str(refusal),))
        except BaseException as error:
            stack.enter_context(_on_stop_signals(signal.SIG_IGN))
            with suppress(LooprError, OSError):  # The first error is the one to report.
                _abandon(journal, loop, error)
            raise
        stack.enter_context(_on_stop_signals(signal.SIG_IGN))
        return _finish(journal, loop, ending)


def _prepare(journal: Journal, stand_in: str, state: Path, stack: ExitStack) -> HeadlessLoop:
    folder = journal.folder
    _refuse_an_old_killed_run(state, find_top(folder))
    repository = Repository(folder)
    # The same from every work tree, and after the project is renamed.
    key = _key(Path(str(repository.git_dir.stat().st_ino), repository.branch))
    stack.enter_context(hold(Path("/", key)))
    settings = read_settings(folder)
    scope = Scope(settings, repository.top, folder)
    repository.check_ready(scope)
    if state.is_relative_to(repository.top):
        raise InputError(
            _("{path} is inside the project; set XDG_STATE_HOME elsewhere", path=state)
        )

    # Far apart, so that no `..` from the clone is a folder in which the tests look for settings.
    store, *places = (state / part / key for part in ("runs", "clones", "checkouts"))
    if store.exists():
        end_survivors(str(store))
    store.mkdir(parents=True, exist_ok=True, mode=0o700)
    supervisor = Supervisor(str(store))
    stack.callback(supervisor.close)
    supervisor.start()  # It gets ready while git makes the copies.
    environment = Environment(repository, scope, settings)
    bench = Workbench(
        settings, Checkpoints(repository, scope, store / "git"), environment, supervisor
    )
    clone = Clone(bench, places[0] / repository.top.name)
    clone.adopt_a_killed_turn()
    ignore_the_logs(folder)
    Notes(journal, clone).take_back()
    clone.save_unfinished_turn()
    stack.callback(_remove_copies, clone, places)
    worker, transcripts = Worker(clone, journal, stand_in), events.new_transcript_folder(store)
    checkout = CleanCheckout(bench, places[1] / repository.top.name)
    loop = HeadlessLoop(worker, Judge(checkout, transcripts / "tests.log"), journal, transcripts)
    facts = {"branch": repository.branch, "base": repository.base}
    events.record(folder, "started", clone=clone.root, transcripts=transcripts, **facts)
    if (folder / BLOCKED).is_file():
        (transcripts / BLOCKED).write_bytes((folder / BLOCKED).read_bytes())
        (folder / BLOCKED).unlink()

    if paths := listing(repository.unmatched(scope.listed_as_protected)):
        journal.say(_("PROTECTED names what is not there, so check it: {paths}", paths=paths))
    if paths := listing(environment.too_large):
        journal.say(_("ignored and over 2 GB, so not copied: {paths}", paths=paths))
    if paths := listing(environment.held_out):
        journal.say(_("only the hidden test or score gets: {paths}", paths=paths))
    with ThreadPoolExecutor() as pool:
        fills = pool.submit(clone.fill, loop.last), pool.submit(checkout.fill, repository.base)
    if complaints := max(fill.result() for fill in fills):
        journal.say(_("some ignored files were not copied: {cause}", cause=complaints[:300]))
    return loop


def _remove_copies(clone: Clone, places: list[Path]) -> None:
    if not clone.repository.git_dir.exists():
        return  # The project was moved. The next run takes the agent's work from here.
    clone.turn_marker.unlink(missing_ok=True)
    remove_in_background(places)


def _finish(journal: Journal, loop: HeadlessLoop, ending: Ending) -> Run:
    repository, kept = loop.checkpoints.repository, loop.kept
    changes = loop.checkpoints.changes(loop.best)
    merged = not ending.exit_code and repository.fast_forward(loop.best, changes)
    facts = {"exit_code": ending.exit_code, "words": loop.reason_to_give_up, "merged": merged}
    events.record(journal.folder, "ended", ending=ending, **facts)
    _sum_up(journal, loop, is_stopped=bool(ending.exit_code))
    if ending == Ending.BLOCKED:
        journal.say(_("STOPPED: the agent gave up — {reason}", reason=loop.reason_to_give_up))
    else:
        passed = loop.judge.test_all(loop.best).final.passed if ending == Ending.DONE else 0
        journal.say(lines.last(ending, journal.cycles, loop.usage, passed, loop.stalled))
    return Run(
        ending,
        tuple(journal.lines),
        tuple(journal.cycles),
        test_runs=len(loop.judge.runs),
        best_checkpoint=loop.best,
        kept=kept if kept.exists() else None,
        branch=loop.checkpoints.branch,
        merged=merged,
        start_score=loop.scorer.start_score if loop.scorer else None,
    )


def _abandon(journal: Journal, loop: HeadlessLoop | None, error: BaseException) -> None:
    if not (journal.folder if loop else journal.folder / "loop.env").exists():
        return  # It is gone, or is some other folder and gets no log.
    if isinstance(error, Exception):
        events.record(journal.folder, "ended", ending="error", exit_code=4, words=str(error))
        reason = str(error)
    else:
        code = error.code if isinstance(error, SystemExit) else 128 + signal.SIGINT
        events.record(journal.folder, "ended", ending="interrupted", exit_code=code)
        reason = _("interrupted; the next run resumes from the agent's work")
    if loop and loop.number:
        if loop.number > len(journal.cycles) and not isinstance(error, AgentUnavailable):
            journal.count(loop.unfinished_cycle())
        loop.worker.clone.save_unfinished_turn()
        _sum_up(journal, loop, is_stopped=True)
    # An error is shown by whoever called.
    show = journal.say if loop and loop.number else journal.log
    show(_("STOPPED: {reason}", reason=reason))


def _sum_up(journal: Journal, loop: HeadlessLoop, *, is_stopped: bool) -> None:
    if loop.kept.exists():
        journal.say(_("what was reverted is kept in {folder}", folder=loop.kept))
    for line in summarize(journal.folder).lines():
        journal.say(line)
    if is_stopped:
        journal.say(
            _(
                "best checkpoint: {commit:.7} (cycle {number}, quick={passed} passed)",
                commit=loop.best,
                number=loop.best_cycle,
                passed=loop.best_passed,
            )
        )


def _key(folder: Path) -> str:
    return f"{folder.name[:40]}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"


def _refuse_an_old_killed_run(state: Path, top: Path) -> None:
    """Release 0.1 worked in the person's checkout, so its tampering may still be there."""
    if (record := state / "projects" / _key(top) / "baseline.json").exists():
        raise InputError(
            _(
                "a run of release 0.1 was killed here, and its agent may have changed your files "
                "and tests; check `git log` and `git status`, then delete its record, {path}",
                path=record,
            )
        )


def _interrupt(number: int, _frame: object) -> None:
    for stop in STOPS:
        signal.signal(stop, signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


@contextmanager
def _on_stop_signals(handler: Callable[[int, object], None] | signal.Handlers) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in STOPS if is_main}
    try:
        for number in before:
            if (number, before[number]) != (signal.SIGHUP, signal.SIG_IGN):  # Honour nohup.
                signal.signal(number, handler)
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
