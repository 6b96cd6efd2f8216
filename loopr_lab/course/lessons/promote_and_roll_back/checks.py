from loopr_lab.course.kit.exercise import NotAttempted, expect, require
from loopr_lab.git import Git
from loopr_lab.promotion import Decided, Judged, Loop, Promoted, RolledBack


def there_and_back(answer: object) -> str:
    loop = expect(answer, Loop, "your loop")
    done = {type(entry) for entry in loop.history()}
    if Decided not in done:
        raise NotAttempted
    require(Promoted in done, _not_promoted(loop))
    require(RolledBack in done, "`versoes/atual` still points to v2: roll it back, with a reason.")
    versions = loop.folder / "versoes"
    require((versions / "v2").is_dir(), "The v2 folder is gone. A rollback deletes nothing.")
    require((versions / "atual").resolve().name == "v1", "`versoes/atual` should point to v1.")
    commits = Git(loop.folder)("log", "--format=%s").splitlines()
    require(len(commits) == 3, f"The log should have three commits, and it has {len(commits)}.")
    return f"v1 is current, v2 is still there, and the last commit is `{commits[0]}`."


def ship_what_was_tested(answer: object) -> str:
    loop = expect(answer, Loop, "your loop")
    verdicts = [entry for entry in loop.history() if isinstance(entry, Judged)]
    promoted = [entry for entry in loop.history() if isinstance(entry, Promoted)]
    tested = next(verdict.candidate for verdict in verdicts if verdict.outcome == "B_GANHOU")
    status = loop.status()
    if not promoted and status.obstacle and status.obstacle.rule == "candidate changed":
        raise NotAttempted
    require(promoted, _not_promoted(loop))
    require(
        promoted[-1].digest == tested,
        "You shipped the edited prompt, on a verdict about rows that the earlier text produced. "
        "No client has seen this version.",
    )
    require(status.current == "v2", f"Marta wants v2 live, and {status.current} is current.")
    return "What went live is, byte for byte, what was tested. The discount can be the next test."


def _not_promoted(loop: Loop) -> str:
    return f"Nothing was promoted yet. {loop.status().obstacle or 'It is ready now.'}"
