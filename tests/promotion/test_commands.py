"""The published blocks, and the same commands by their English names."""

import shlex
from pathlib import Path

import pytest

from tests.promotion.helpers import approve, commits, prompt

DATA = Path(__file__).parents[2] / "data"
INIT = "--v1 {data}/prompt-v1.md --candidata {data}/prompt-v2.md"
E0001 = "--de 2026-02-02 --ate 2026-04-26 --minimo 166 --vigiar reclamou:0"
E0002 = "--de 2026-05-04 --ate 2026-07-26 --minimo 212 --vigiar reclamou:0.01"
SHARED = "--vigiar optout:0.005 --metrica resposta --csv {csv}"
BLOCKS = [
    (f"iniciar loop {INIT}", 0),
    (f"veredito loop {E0001} {SHARED}", 1),
    (f"veredito loop {E0002} {SHARED}", 0),
    ("promover loop", 1),
    ('cartao loop --hipotese "H3 — abrir citando a avaliação" --tokens 392.000', 0),
    ('decidir loop aprovado --por "Seu Nome"', 0),
    ("promover loop", 0),
    ('reverter loop --motivo "resposta caiu no 1º ciclo após a promoção"', 0),
]
PUBLISHED = """\
loop iniciado: versoes/atual → v1
VEREDITO: A_SEGUE
Métrica do teste: resposta  A=0.1933 (58/300)  B=0.2967 (89/300)  z=2.9426 p=0.0033
Vigiada reclamou: A 1/300 vs B 6/300, Δ=+0.0167 tol 0 → FALHA
Vigiada optout: A 0/300 vs B 1/300, Δ=+0.0033 tol 0.005 → DENTRO
VEREDITO: B_GANHOU
Métrica do teste: resposta  A=0.1933 (58/300)  B=0.2933 (88/300)  z=2.8543 p=0.0043
Vigiada reclamou: A 2/300 vs B 4/300, Δ=+0.0067 tol 0.01 → DENTRO
Vigiada optout: A 3/300 vs B 1/300, Δ=-0.0067 tol 0.005 → DENTRO
RECUSADO: promover exige veredito B_GANHOU e decisão aprovado (veredito: B_GANHOU; decisão: nenhuma)
CICLO — hipótese: "H3 — abrir citando a avaliação"
Resultado:   resposta 0.1933 → 0.2933  ((58/300) vs (88/300), z=2.8543, p=0.0043)  \
[VEREDITO: B_GANHOU]
Vigiado:     reclamou ok · optout ok
Custo:       392.000 tokens neste ciclo (sai da cota)
Decisão:     aprovar / rejeitar / esperar mais dados
decisão gravada: aprovado
PROMOVIDA: versoes/atual → v2
ROLLBACK: versoes/atual → v1 (a pasta v2 continua lá)
"""


@pytest.fixture(params=["example", "reference"])
def csv(request):
    folder = DATA if request.param == "example" else request.getfixturevalue("reference_data")
    return folder / "execucoes.csv"


def test_the_published_blocks(loopr, tmp_path, csv):
    printed = ""
    for line, exit_code in BLOCKS:
        done = loopr(*(word.format(data=DATA, csv=csv) for word in shlex.split(line)), cwd=tmp_path)
        assert (done.returncode, done.stderr) == (exit_code, ""), line
        printed += done.stdout
    assert printed == PUBLISHED
    versions = tmp_path / "loop/versoes"
    assert sorted(path.name for path in versions.iterdir()) == ["atual", "v1", "v2"]
    assert (versions / "atual").readlink() == Path("v1")
    assert (versions / "v2/executor.prompt.md").read_bytes() == (DATA / "prompt-v2.md").read_bytes()
    assert commits(tmp_path / "loop") == [
        "loop-r: iniciar",
        "loop-r: promote v2",
        "loop-r: rollback v2 → v1",
    ]


def test_the_english_names_print_english(loop, loopr, tmp_path):
    def said(command, *args):
        return loopr(command, loop.folder, *args).stdout.splitlines()

    assert said("candidate", prompt(tmp_path, "three")) == ["candidate set: 8b5b9db0c13d"]
    approve(loop)
    assert said("card", "--hypothesis", "H")[0] == 'CYCLE — hypothesis: "H"'
    assert said("promote") == ["PROMOTED: versoes/atual → v2"]
    assert said("rollback", "--reason", "fell") == [
        "ROLLBACK: versoes/atual → v1 (the v2 folder is still there)"
    ]
    assert said("status")[:2] == ["Current:     v1", "Versions:    v1, v2 (rolled back)"]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (("status", "nowhere"), "not a loop folder"),
        (("decide", "loop", "approved"), "--by"),
        (("decide", "loop", "maybe", "--by", "Ana"), "not 'maybe'"),
        (("init", "one.md", "--v1", "one.md", "--candidate", "two.md"), "one.md"),
    ],
)
def test_bad_usage_exits_2(loop, loopr, tmp_path, args, complaint):
    done = loopr(*args, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
