import shlex

import pytest

from loopr_lab.cli import main
from loopr_lab.git import SELF_CONTAINED, Git
from loopr_lab.verdict import Rules, read_plan

NUMBERS = shlex.split("--metric resposta --baseline 18,36% --target 0.3 --weekly 50")
GUARDS = shlex.split("--base-rate reclamou:1% --guard reclamou:0.01 --guard margem:0.01:higher")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_plan_commit_check_and_judge(loopr, tmp_path, example_csv):
    written = loopr("plan", *NUMBERS, *GUARDS, "--from", "2026-05-04")
    assert written.returncode == 0
    assert "Minimum N: 212 an arm" in written.stdout
    assert "It takes 9 weeks" in written.stdout
    assert written.stdout.startswith(loopr("plan").stdout)

    git = Git(tmp_path, SELF_CONTAINED)
    git("init")
    assert loopr("plan", "--check").returncode == 1
    git("add", ".")
    git("commit", "-m", "plan")
    checked = loopr("plan", "--check")
    assert (checked.returncode, checked.stdout[:3]) == (0, "OK:")

    judged = loopr("verdict", "--csv", example_csv, "--plan", "hipotese.md", "--to", "2026-07-26")
    assert (judged.returncode, "z=2.8543" in judged.stdout) == (0, True)


def test_every_option_reaches_the_page():
    options = (
        "plans/churn.md --hypothesis 'Fewer leave' --metric saiu:lower --baseline 0.1 --target 8% "
        "--weekly 1.000 --min-n 4,000 --split 25% --base-rate entregue:0.99:higher"
    )
    assert main(["plan", *shlex.split(options)]) == 0
    plan = read_plan("plans/churn.md")
    assert plan.rules == Rules("saiu:lower", 4000, ["entregue:0.0032:higher"], split=0.25)
    assert (plan.hypothesis, plan.weeks) == ("Fewer leave", 16)


def test_another_plan_is_replaced_only_on_request(capsys):
    assert main(["plan", *NUMBERS]) == main(["plan", *NUMBERS]) == 0
    assert main(["plan", *NUMBERS, *GUARDS]) == 1
    assert "holds another plan" in capsys.readouterr().out
    assert read_plan().rules.guards == ()
    assert main(["plan", *NUMBERS, *GUARDS, "--overwrite"]) == 0
    assert len(read_plan().rules.guards) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "there is no plan at hipotese.md"),
        (NUMBERS[:4], "also needs --target"),
        (["--check", *NUMBERS], "takes no other option"),
        (["--check"], "not a git repository"),
        ([*NUMBERS, "--weekly", "lots"], "--weekly: write 'lots'"),
        ([*NUMBERS, "--split", "1e-320"], "the split is B's share"),
        ([*NUMBERS, "--guard", "reclamou:1", "--base-rate", "reclamou:1%"], "never fail"),
        ([*NUMBERS, "--base-rate", "reclamou"], "COLUMN:NUMBER"),
        ([*NUMBERS, "--base-rate", "a:0.1", "--base-rate", "a:0.2"], "twice"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(loopr, tmp_path, options, cause):
    done = loopr("plan", *options)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr


def test_a_paired_plan_with_a_ratio(capsys):
    options = (
        "--metric solved --baseline 65% --target 70.6% --unit case --paired --spread 0,39 "
        "--guard cost:1.5x:lower --base-rate cost:0.28 --spread cost:0.3"
    )
    assert main(["plan", *options.split()]) == 0
    assert "Guardrail cost: may rise to 1.5x A" in capsys.readouterr().out
    assert read_plan().rules == Rules("solved", 383, ["cost:1.5x:lower"], unit="case")
