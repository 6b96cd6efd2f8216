"""The watchdog: look at every run under a root, and alert once on each problem."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import require_known_format, write_atomically
from loopr_lab.language import N_, _, one_line
from loopr_lab.longrun.diagnosis import Diagnosis, Health, diagnose
from loopr_lab.longrun.scaffold import existing_folder, state_folder
from loopr_lab.longrun.summary import ending_text

IDLE_MINUTES = 30
RUN_FOLDERS = "*/longrun/*/"
ALERTS = "alertas.log"
FORMAT_VERSION = 1

FINDINGS = {
    Health.STOPPED: N_("PARADO (stopped) {folder}: {detail}"),
    Health.VANISHED: N_("PARADO SEM AVISO (died silently) {folder}: {detail}"),
    Health.IDLE: N_("OCIOSA (idle) {folder}: {detail}"),
}


@dataclass(frozen=True)
class Inspection:
    """One look at all the runs. `alerts` are the problems that had not been alerted before."""

    runs: tuple[Diagnosis, ...]
    alerts: tuple[Diagnosis, ...]

    @property
    def problems(self) -> tuple[Diagnosis, ...]:
        return tuple(run for run in self.runs if run.in_trouble)

    def summary(self) -> str:
        return _(
            "runs: {runs}, active: {active}, in trouble: {trouble}, new alerts: {new}",
            runs=len(self.runs),
            active=sum(run.health != Health.FINISHED for run in self.runs),
            trouble=len(self.problems),
            new=len(self.alerts),
        )

    def __repr__(self) -> str:
        return "\n".join([*map(alert_line, self.alerts), self.summary()])


def watch(
    root: str | Path,
    idle_minutes: float = IDLE_MINUTES,
    *,
    dry_run: bool = False,
    state: Path | None = None,
) -> Inspection:
    """Append each new problem under `root` to alertas.log, in the `state` folder."""
    root, state = existing_folder(root), state or state_folder()
    record = state / "watch.json"
    if dry_run:
        return _look(root, idle_minutes, _read_record(record))

    from filelock import FileLock  # It takes 50 ms to import, and a dry run locks nothing.

    with FileLock(state / "watch.lock"):
        alerted = _read_record(record)
        found = _look(root, idle_minutes, alerted)
        # The alerts come first: a crash between the two writes repeats one, and loses none.
        for alert in found.alerts:
            with (state / ALERTS).open("a", encoding="utf-8") as log:
                log.write(f"{time.strftime('%F %T')} {alert_line(alert)}\n")
        # Runs under other roots keep their record for as long as they exist.
        seen = {str(run.folder) for run in found.runs}
        alerted = {k: v for k, v in alerted.items() if k not in seen and os.access(k, os.F_OK)}
        alerted |= {str(run.folder): _occasion(run) for run in found.problems}
        write_atomically(record, json.dumps({"version": FORMAT_VERSION, "alerted": alerted}))
    return found


def alert_line(found: Diagnosis) -> str:
    """One printable line, whatever the folder's name and its log hold."""
    return one_line(_(FINDINGS[found.health], folder=found.folder, detail=ending_text(found)))


def _look(root: Path, idle_minutes: float, alerted: dict[str, str]) -> Inspection:
    runs = []
    for folder in sorted({Path(os.path.realpath(folder)) for folder in root.glob(RUN_FOLDERS)}):
        try:
            runs.append(diagnose(folder, idle_minutes))
        except (InputError, OSError) as error:  # One unreadable run must not hide the others.
            runs.append(Diagnosis(folder, Health.STOPPED, None, str(error)))
    new = (run for run in runs if run.in_trouble and alerted.get(str(run.folder)) != _occasion(run))
    return Inspection(tuple(runs), tuple(new))


def _occasion(found: Diagnosis) -> str:
    """The last event is part of it, so that a recovery between two looks is not missed."""
    return f"{found.health} | {found.run.time if found.run else found.last_line}"


def _read_record(path: Path) -> dict[str, str]:
    try:
        record = json.loads(path.read_bytes())
        version, alerted = record["version"], dict(record.get("alerted", ()))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # At worst an alert is repeated, which beats a watchdog that will not run.
    require_known_format(path, version, FORMAT_VERSION)
    return alerted
