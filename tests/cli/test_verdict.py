import json
import subprocess
import sys

import pytest

from loopr_lab.cli import main
from loopr_lab.promotion import Loop
from loopr_lab.verdict import Plan, Rules, write_plan

E0001 = "--de 2026-02-02 --ate 2026-04-26 --metrica resposta --minimo 166 --vigiar reclamou:0"
E0002 = "--de 2026-05-04 --ate 2026-07-26 --metrica resposta --minimo 212 --vigiar reclamou:0.01"
PUBLISHED = {
    E0001: """\
VEREDITO: A_SEGUE
Métrica do teste: resposta  A=0.1933 (58/300)  B=0.2967 (89/300)  z=2.9426 p=0.0033
Vigiada reclamou: A 1/300 vs B 6/300, Δ=+0.0167 tol 0 → FALHA
Vigiada optout: A 0/300 vs B 1/300, Δ=+0.0033 tol 0.005 → DENTRO
""",
    E0002: """\
VEREDITO: B_GANHOU
Métrica do teste: resposta  A=0.1933 (58/300)  B=0.2933 (88/300)  z=2.8543 p=0.0043
Vigiada reclamou: A 2/300 vs B 4/300, Δ=+0.0067 tol 0.01 → DENTRO
Vigiada optout: A 3/300 vs B 1/300, Δ=-0.0067 tol 0.005 → DENTRO
""",
}


@pytest.fixture
def run(example_csv, capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. Gives its exit code and all it printed."""
    monkeypatch.chdir(tmp_path)

    def call(words, csv=example_csv):
        try:
            code = main([*words.split(), "--csv", str(csv)])
        except SystemExit as stop:
            code = stop.code
        return code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def loop(example_csv, tmp_path):
    prompts = (example_csv.with_name(f"prompt-v{n}.md") for n in (1, 2))
    return Loop.init(tmp_path / "loop", *prompts)


@pytest.mark.parametrize("folder", ["example", "reference"])
def test_the_published_blocks(run, loop, request, example_csv, folder):
    data = example_csv.parent if folder == "example" else request.getfixturevalue("reference_data")
    for flags, code in ((E0001, 1), (E0002, 0)):
        words = f"veredito loop {flags} --vigiar optout:0.005"
        assert run(words, data / "execucoes.csv") == (code, PUBLISHED[flags])
    assert [entry.outcome for entry in loop.history()[1:]] == ["A_SEGUE", "B_GANHOU"]


def test_without_a_loop_nothing_is_recorded(run, tmp_path):
    code, out = run(f"verdict {E0002}")
    assert (code, list(tmp_path.iterdir())) == (0, [])
    assert "Effect: Δ=+0.1000 (95% CI +0.0313 to +0.1675)" in out


def test_changed_rules_need_an_amendment(run, loop):
    run(f"verdict loop {E0001}")
    looser = E0001.replace("reclamou:0", "reclamou:0.02")
    for command, word in (("verdict", "REFUSED"), ("veredito", "RECUSADO")):
        code, out = run(f"{command} loop {looser}")
        assert (code, out.startswith(word), "B_GANHOU" in out) == (1, True, False)
    assert run(f"verdict loop {looser} --amend typo")[0] == 0
    assert loop.history()[-1].amendment == "typo"


def test_json(run):
    code, out = run(f"verdict {E0001} --json")
    assert (code, json.loads(out)["guardrails"][0]["breached"]) == (1, True)


def test_layout_flags_and_a_pipe(loopr):
    rows = "Who;Group;Day;Paid;Cost\n1;old;04/05/2026;no;1.234\n2;new;05/05/2026;yes;2\n"
    flags = (
        "--variant-col group --a old --b new --date-col day --date-format %d/%m/%Y --id-col who "
        "--metric paid --min-n 1 --guard cost:0:lower --decimal comma --from 2026-05-01 --split 0.4"
    )
    done = loopr("verdict", "--csv", "/dev/stdin", *flags.split(), input=rows)
    assert (done.returncode, done.stderr) == (1, "")
    assert "A 1234.0000 (n=1) vs B 2.0000 (n=1)" in done.stdout


def test_a_plan_gives_the_rules_and_flags_may_only_complete_it(run, tmp_path):
    rules = Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"], start="2026-05-04")
    write_plan(Plan("H3", rules), tmp_path)
    planned = "veredito --plan hipotese.md --to 2026-07-26"
    assert run(planned) == (0, PUBLISHED[E0002])
    assert run(f"{planned} --metric Resposta --guard reclamou:0,010:lower") == (0, PUBLISHED[E0002])
    for flag in ("--min-n 100", "--guard reclamou:0.02", "--from 2026-05-11", "--split 0.4"):
        code, out = run(f"{planned} {flag}")
        assert code == 2
        assert f"{flag} contradiz o plano" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--min-n 9", "give --metric and --min-n, or a --plan"),
        (f"{E0002} --amend why", "need a LOOP"),
        (f"{E0002} --guard optuot:0", "did you mean 'optout'"),
        (f"{E0002} --split 0.3", "the split is off"),
        (f"absent {E0002}", "absent"),
    ],
)
def test_bad_input_exits_2(run, words, message):
    code, out = run(f"verdict {words}")
    assert code == 2
    assert message in out


def test_portuguese_keeps_the_intervals(run, monkeypatch):
    monkeypatch.setenv("LOOPR_LANGUAGE", "pt")
    assert "Efeito: Δ=+0,1000 (IC de 95%: +0,0313 a +0,1675)" in run(f"verdict {E0002}")[1]


def test_a_verdict_on_numbers_by_unit_imports_no_heavy_library(example_csv):
    flags = f"verdict --csv {example_csv} --from 2026-05-04 --metric custo --min-n 9 --unit id"
    code = (
        "import sys; from loopr_lab.cli import main; assert main(sys.argv[1:]) < 2;"
        "assert not {'scipy', 'pandas', 'markdown_it'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, *flags.split()], check=True)


@pytest.mark.parametrize("trap", ["ramp", "before-and-after"])
def test_the_reference_traps_of_periods(run, reference_data, trap):
    code, out = run("verdict --metric resposta --min-n 100", reference_data / f"traps/{trap}.csv")
    assert (code, "period" in out) == (1, True)


def test_a_name_that_starts_with_a_tilde_need_not_be_a_home(example_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~$rows.csv").write_bytes(example_csv.read_bytes())
    (tmp_path / "~v1.md").write_text("Be brief")
    Loop.init("~a loop", "~v1.md", "~v1.md")
    write_plan(Plan("H", Rules("resposta", 212, start="2026-05-04")), "~a plan.md")
    assert main(["verdict", "~a loop", "--csv", "~$rows.csv", "--plan", "~a plan.md"]) == 0
