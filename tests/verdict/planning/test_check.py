import pytest

from loopr_lab.errors import InputError, Refused
from loopr_lab.git import SELF_CONTAINED, Git, GitError
from loopr_lab.verdict.planning.check import check_plan

PLAN = "N mínimo: 212\n\nNão piorar:\n- reclamou: 0,01\n- optout: 0,005\n"


class Project:
    def __init__(self, folder):
        self.folder, self.page = folder, folder / "hipotese.md"
        self.git = Git(folder, SELF_CONTAINED)
        self.git("init", "--initial-branch=main")

    def commit(self, message, plan=None, year=2026):
        if plan is not None:
            self.page.write_text(plan, encoding="utf-8")
        day = f"{year}-01-01T12:00:00Z"
        dated = Git(
            self.folder, SELF_CONTAINED | {"GIT_AUTHOR_DATE": day, "GIT_COMMITTER_DATE": day}
        )
        dated("add", "--all")
        dated("commit", "--allow-empty", "--message", message)

    def refusal(self):
        with pytest.raises(Refused) as refusal:
            check_plan(self.page)
        return str(refusal.value)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("year", [2026, 2030], ids=["same second", "dated later"])
def test_a_plan_before_the_keep_passes_whatever_its_date(project, year):
    project.commit("plan", PLAN, year)
    project.commit("keep: shorter opening")
    project.commit("keep: warmer closing")
    committed = check_plan(project.folder)
    assert (committed.min_n, committed.first_keep) == (212, "keep: shorter opening")
    assert [str(guard) for guard in committed.guards] == ["reclamou:0.01", "optout:0.005"]


@pytest.mark.parametrize("subject", ["keep: x", "Keep: x"])
def test_a_backdated_plan_fails(project, subject):
    project.commit("start")
    project.commit(subject)
    project.commit("plan", PLAN, year=2020)
    assert f"no hipotese.md before '{subject}'" in project.refusal()


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_plan_in_the_keep_itself_fails(project, earlier):
    for _ in range(earlier):
        project.commit("start")
    project.commit("keep: x", PLAN)
    assert "no hipotese.md before 'keep: x'" in project.refusal()


def test_with_no_keep_the_plan_only_has_to_be_committed(project):
    project.page.write_text(PLAN, encoding="utf-8")
    assert "no hipotese.md in the last commit" in project.refusal()
    project.commit("plan")
    assert "no keep: commit yet" in str(check_plan(project.page))
    project.page.write_text(PLAN.replace("212", "300"), encoding="utf-8")
    assert "on disk: Minimum N (212 → 300). Commit it" in project.refusal()
    project.commit("a larger sample")
    project.commit("keep: x")
    assert check_plan(project.page).min_n == 300


def test_only_a_subject_makes_a_keep(project):
    project.commit("notes\n\nkeep: this is the body")
    project.commit("housekeep: tidy")
    project.commit("plan", PLAN)
    assert check_plan(project.page).first_keep is None


def test_numbers_that_were_added_after_the_keep_do_not_count(project):
    project.commit("plan", PLAN.replace("0,005", "a combinar"))
    project.commit("keep: x")
    project.commit("fill in", PLAN)
    assert "before 'keep: x': line 5: no number for the tolerance of optout" in project.refusal()


def test_a_plan_needs_a_guardrail(project):
    project.commit("plan", "Minimum N: 212\nGuardrails: none")
    assert "names no guardrail" in project.refusal()


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (PLAN.replace("0,01", "2%"), "guardrail reclamou (0.01 → 0.02)"),
        (PLAN.replace("0,01", "0,01 (maior é melhor)"), "(0.01 → 0.01:higher)"),
        (PLAN.replace("- optout: 0,005\n", ""), "guardrail optout (0.005 → not set)"),
        (PLAN.replace("212", "120"), "Minimum N (212 → 120)"),
    ],
)
def test_rules_that_change_after_the_keep_fail(project, later, cause):
    project.commit("plan", PLAN)
    project.commit("keep: x")
    project.page.write_text(later, encoding="utf-8")
    assert cause in project.refusal()
    project.commit("loosen")
    assert cause in project.refusal()
    project.commit("keep: y")
    project.commit("restore", PLAN)
    assert "before 'keep: y'" in project.refusal()


SECOND = "Hypothesis: a warmer closing\n" + PLAN.replace("212", "400")


@pytest.mark.parametrize("page", ["hipotese.md", "e0002/hipotese.md", "second plan.md"])
def test_an_honest_second_plan_passes(project, page):
    project.commit("plan", "Hypothesis: a shorter opening\n" + PLAN)
    project.commit("keep: shorter")
    project.page = project.folder / page
    project.page.parent.mkdir(exist_ok=True)
    project.commit("second plan", SECOND)
    assert "covers only keep: commits from now on" in str(check_plan(project.page))
    project.commit("keep: warmer")
    committed = check_plan(project.page)
    assert (committed.min_n, committed.first_keep) == (400, "keep: warmer")
    project.commit("loosen", SECOND.replace("0,01", "0,05"))
    assert "reclamou (0.01 → 0.05)" in project.refusal()


@pytest.mark.parametrize("page", ["hipotese.md", "second.md"])
def test_a_second_plan_in_its_own_keep_fails(project, page):
    project.commit("plan", PLAN)
    project.commit("keep: shorter")
    project.page = project.folder / page
    project.commit("keep: warmer", SECOND)
    assert "'keep: warmer'" in project.refusal()


def test_rules_that_change_in_the_keep_fail(project):
    project.commit("plan", PLAN)
    project.commit("keep: x", PLAN.replace("0,01", "0,02"))
    project.commit("restore", PLAN)
    assert "other rules in 'keep: x'" in project.refusal()


def test_notes_and_spelling_may_change_after_the_keep(project):
    project.commit("plan", PLAN)
    project.commit("keep: x")
    project.commit("notes", PLAN.replace("0,01", "1%").upper() + "\n# Result\nB won.\n")
    assert check_plan(project.page).first_keep == "keep: x"


def test_a_keep_on_a_branch_counts_once_it_is_merged(project):
    project.commit("start")
    project.git("switch", "--create", "side")
    project.commit("keep: on the side", year=2030)
    project.git("switch", "main")
    project.commit("plan", PLAN)
    project.commit("keep: on main")
    assert check_plan(project.page).first_keep == "keep: on main"
    project.git("merge", "--no-edit", "side")
    assert "no hipotese.md before 'keep: on the side'" in project.refusal()


def test_a_keep_may_be_the_merge_of_the_branch_with_the_plan(project):
    project.commit("start")
    project.git("switch", "--create", "side")
    project.commit("plan", PLAN)
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--message", "keep: merged", "side")
    assert check_plan(project.page).first_keep == "keep: merged"


def test_a_plan_in_a_subfolder_is_not_the_one_at_the_root(project, monkeypatch):
    project.commit("another plan", PLAN.replace("212", "999"))
    project.page = project.folder / "área [1]" / "hipotese.md"
    project.page.parent.mkdir()
    project.commit("plan", PLAN)
    project.commit("keep: x")
    monkeypatch.chdir(project.page.parent)
    assert check_plan().min_n == 212


def test_a_shallow_clone_cannot_tell(project, tmp_path_factory):
    project.commit("keep: x")
    project.commit("plan", PLAN)
    clone = tmp_path_factory.mktemp("clone")
    project.git("clone", "--depth=1", project.folder.as_uri(), clone)
    with pytest.raises(InputError, match="--unshallow"):
        check_plan(clone)


def test_outside_a_repository(tmp_path):
    with pytest.raises(GitError, match="not a git repository"):
        check_plan(tmp_path)
