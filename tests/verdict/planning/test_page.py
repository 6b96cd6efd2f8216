import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.language import speaking
from loopr_lab.verdict import Guardrail, Metric, Plan, Rules, parse_plan, read_plan, write_plan
from tests.verdict.planning.test_plan import SAMPLE, clinic

PAGE = SAMPLE.read_text(encoding="utf-8")
HEAD = "Metric: resposta\nMinimum N: 212\n\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "hipotese.md").write_bytes(text.encode(encoding))
        return read_plan(tmp_path)

    return read


def edited(old, new):
    assert old in PAGE
    return PAGE.replace(old, new)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n"])
def test_any_editors_saving(read, encoding, line_end):
    text = edited("assessment", "avaliação").replace("\n", line_end)
    assert read(text, encoding) == clinic(hypothesis="Open with the client's avaliação")


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r"(\d)\.(\d)", r"\1,\2", PAGE),
        edited("| 0.014 |", "| 1,4 % |").replace("0.1836", "18.36%"),
        edited("| 0.005 |", "| +0.5 p.p. |"),
        edited("| 0.014 |", "| ~~0.5~~ **0.014** <!-- 0.9 --> |"),
        edited("| 212 |", "| 212 rows (for 80% power) |"),
        edited("| margem |", "| `margem` |"),
        edited("B's", "B’s"),
        edited(" | ", "|"),
        edited(" | ", "     |\u00a0 ").replace("---", ":------:"),
        re.sub(r"^\| | \|$", "", PAGE, flags=re.M),
        re.sub(r"^\|([^|]*)\|([^|]*)\|([^|]*)\|([^|]*)\|$", r"|\4|\1|\3|\2|", PAGE, flags=re.M),
        edited("## Guardrails", "Guardrails\n----------"),
        edited("## Guardrails\n", ""),
        edited("## Forecast", "Marta agreed to these.\n\nNote: on 4 May.\n\n## Forecast"),
        edited("## Forecast", "<!--\n| custo | 1 | lower | |\n-->\n## Forecast"),
        PAGE.partition("## Forecast")[0],
    ],
    ids=range(16),
)
def test_a_reformatted_page_is_the_same_plan(read, text):
    assert read(text) == clinic()


def test_letter_case_does_not_matter(read):
    guards = ["RECLAMOU:0.014", "OPTOUT:0.005", "MARGEM:0.01:higher"]
    assert read(PAGE.upper()).rules == Rules("RESPOSTA", 212, guards, "2026-05-04")


@pytest.mark.parametrize("typed", ["1506", "1,506", "1.506", "1 506"])
def test_what_is_seen_is_what_is_used(read, typed):
    text = edited("| 212 |", f"| {typed} |").replace("| 0.014 |", "| 2% |")
    plan = read(text + "\nGuardrail custo: 1.5 (lower is better)\n")
    assert (plan.rules.min_n, plan.weeks) == (1506, 61)
    guards = "reclamou:0.02 optout:0.005 margem:0.01:higher custo:1.5:lower"
    assert " ".join(map(str, plan.rules.guards)) == guards


@pytest.mark.parametrize(
    "text",
    [
        "# Hipótese H3\n\nSE abrir citando a avaliação, ENTÃO a resposta sobe de 18% para 30%.\n\n"
        "Meta: de 18% para 30%\n**Métrica:** resposta\n**N mínimo:** 212 por variante\n\n"
        "## Não piorar\n\n- reclamou: tolerância 0,01\n- optout: 0,5 pp\n",
        "Metric = resposta\nMinimum N: 212\nDo not worsen: reclamou 0.01, optout 0.005\nBy: Ana\n",
        "- Metric: resposta\n- Do not worsen:\n  - reclamou: 1 p.p.\n  - optout: 0.5%\n"
        "- Minimum sample: 212 per arm\n- Date: 2026-05-01",
        HEAD + "Tolerances:\n1. reclamou: .01\n2. optout: 5e-3",
        HEAD + "Guardrails\nreclamou: 1 percentage point\noptout: tolerance 0.005.",
        HEAD + "Não piorar:\n\n- [x] reclamou 0,01\n- optout 0,005\n\nCombinado com a Marta.",
        HEAD + '## Tolerances for each "do not worsen"\n### Rare\n- reclamou: 0.01\n'
        "### Other\n- optout: 0.005\n## Notes\n- we start in 2 weeks",
        HEAD + "| Não piorar | Tolerância (2 EP) | Motivo |\n|--|--|--|\n"
        "| reclamou | 0,01 | 3 casos |\n| optout | 0,5% | |",
        HEAD + "> Guardrail reclamou: 1%\n\n<!-- agreed --> Guardrail optout: 0.5%",
        "```\nmetric: resposta\nmin_n: 212\nguardrails:\n  reclamou: 0.01\n  optout: 0.005\n```",
    ],
    ids=range(10),
)
def test_a_freehand_page(read, text):
    assert read(text).rules == Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"])


@pytest.mark.parametrize(
    "phrase",
    [
        "0.01:higher",
        "0.01 (higher is better)",
        "1%, better when higher",
        "0,01; maior é melhor",
        "may fall by 0.01",
        "pode cair até 1 p.p.",
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "Guardrail nota: {}",
        "Não piorar:\n- nota: {}",
        "| Guardrail | Tolerance |\n|-|-|\n|nota|{}|",
    ],
)
def test_a_direction(read, form, phrase):
    assert read(HEAD + form.format(phrase)).rules.guards == (Guardrail("nota", 0.01, "higher"),)


def test_only_a_column_of_notes_is_left_unread(read):
    rows = "|Metric|ms|lower|speed|\n|Minimum N|212||for 80% power|\n|Guardrails|none|||"
    assert read(f"|Rule|Value|Way|Why|\n|-|-|-|-|\n{rows}").rules == Rules("ms:lower", 212)


def test_a_freehand_page_with_units_and_a_ratio(read):
    plan = read(f"# Shorter\n{HEAD}Unit: user:sum\nGuardrail cost: 1,2x (lower is better)")
    assert plan.rules == Rules("resposta", 212, ["cost:1.2x:lower"], unit="user:sum")
    assert plan.hypothesis == "Shorter"


@pytest.mark.parametrize(
    "rule",
    [
        "Guardrail entregue: may go down by 0.02",
        "Guardrail entregue: no less than 95%",
        "Keep delivery above 95% during the whole test.",
        "We will stop if optout goes over 0.02 in any week.",
        "O descadastro fica abaixo de 1% durante todo o teste.",
        "Guardrail entregue: 0.02 (a drop)",
        "Guardrail entregue: 0.02 higher",
        "Guardrail entregue: may fall by 0.1x",
        "Guardrail entregue ≥ 0.95",
        "Guardrail cost: 10% relative",
        "Do not worsen: optout 0.01, entregue",
        "Do not worsen the margin.",
        "Guardrails:\n- entregue: must not drop more than 2%",
        "Guardrails:\n- optout: 2 standard errors",
        "Guardrails:\n- optout (base rate 1%)",
        "Guardrails:\n- retention_7",
        "Guardrails:\n- nota: may go down by 1",
        "## Guardrails\nComplaints must not rise.",
        "optout: 0",
        "nota: 0,1",
        "- optout 0",
        "## optout: 0",
        "[optout]: 0",
        "optout ≤ 0,5 pp",
        "- optout stays under 1% for the whole of the test",
        "Opt-outs must stay within 1% of where they are today.",
        "We also want a tolerance of 2% on custo.",
        "## Notes\noptout: 0",
        "| What | At most |\n|-|-|\n| optout | 0 |",
        "Frist day: 2026-05-04",
    ],
)
def test_any_other_rule_is_refused_by_its_line(read, rule):
    text = f"{HEAD}Guardrail reclamou: 0.01\n\n{rule}"
    with pytest.raises(InputError, match=rf"line {len(text.splitlines())}: .*`Guardrail recl"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (edited("| 0.014 |", "| to agree |"), "line 22: no number for the tolerance of reclamou"),
        (edited("| 0.014 |", "| |"), "no number for the tolerance of reclamou"),
        (edited("| 0.014 |", "| 0.01 or 0.02 |"), "line 22: cannot read"),
        (edited("| 0.014 |", "| -0.01 |"), "0 or more"),
        (edited("| 0.014 |", "| 1.4 |"), "one percentage point is 0.01"),
        (edited("| 0.01 | higher", "| 1.500 | higher"), "a decimal or thousands"),
        (edited("| 0.01 | higher", "| 0.01 | up"), "higher or lower"),
        (edited("| 0.01 | higher", "| may rise by 0.01 | higher"), "both higher and lower"),
        (edited("| 0.014 |", "| 0.014 | | | 0.02 |"), "line 22: .*more cells"),
        (edited("| Better when | Base", "| Way | Base"), "may have the columns"),
        (edited("| 212 |", "| 21.2 |"), "whole number"),
        (edited("| 212 |", "| 2 mil |"), "whole number"),
        (edited("| 212 |", "| |"), "no minimum N"),
        (edited("2026-05-04", "04/05/2026"), "YYYY-MM-DD"),
        (edited("| Better when | higher", "| Better when | lower"), "no better than the baseline"),
        (edited("| Plan format | 1", "| Plan format | 3"), "newer loopr-lab"),
        (edited("| 0.5 |", "| 1e-320 |"), "the split"),
        (re.sub(r"^\| ---.*\n", "", PAGE, flags=re.M), "line 6: cannot tell"),
        (PAGE + "\nMinimum N: 100", "given twice"),
        (PAGE + "\nGuardrail reclamou: 0.02", "given twice"),
        (PAGE + "\n- custo: 0.02", "cannot tell what 'custo: 0.02'"),
        (PAGE + "\n| custo | 2 | lower | |", "cannot tell"),
        (HEAD + "Guardrail reclamou: 1", "could never fail"),
        (HEAD + "We will watch complaints.", "no guardrails"),
        ("Minimum N: 212\nGuardrails: none", "no metric"),
        ("", "no minimum N"),
        ("Minimum N: 0", "at least 1"),
        ("x" * 3000, "at most"),
        ("x\n" * 3000, "at most"),
        (HEAD + "Guardrails: none\n\n" + ">" * 30 + " optout: 0", "too deeply"),
        (HEAD + "*" * 990 + "x" + "*" * 990, "too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_doubtful_page_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"hipotese\.md: .*{cause}"):
        read(text)


words = st.lists(
    st.sampled_from([*"aé|\\*_`~<>[]&$#:-=1 ", "<!--", "~~", "\n", "-->"]), max_size=12
)
texts = words.map(lambda parts: " ".join("".join(parts).split()))


@settings(max_examples=60)
@given(texts, texts.filter(bool), texts)
def test_users_text_stays_text(tmp_path_factory, hypothesis, column, arm):
    guards = [Guardrail(column, 1.125, "lower")]
    rules = Rules(Metric("m", "lower"), 5, guards, "2026-01-01", "2026-02-01", 0.3, arm or None)
    plan = Plan(hypothesis, rules)
    assert read_plan(write_plan(plan, tmp_path_factory.mktemp("plan"))) == plan


@pytest.mark.parametrize("column", ["start", "metric", "tolerance", "guardrail", "None"])
def test_a_column_may_be_named_like_a_label(tmp_path, column):
    plan = clinic(base_rates={column: 0.01}, guards=[], hypothesis="Minimum N: 5, tolerance 0.5")
    assert read_plan(write_plan(plan, tmp_path)) == plan


def test_a_plan_without_guardrails_says_so(tmp_path):
    plan = replace(clinic(), rules=Rules("resposta", 212), base_rates={})
    assert read_plan(write_plan(plan, tmp_path)) == plan


@given(
    st.lists(st.sampled_from([*PAGE.split(" "), "\n", "\t", "(", ")", ",", "1e999"]), max_size=40)
)
def test_any_text_is_read_or_refused(parts):
    try:
        plan = parse_plan(" ".join(parts))
    except InputError:
        return
    assert plan.rules.min_n >= 1


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_spellings_that_an_error_shows_are_read(language):
    with speaking(language), pytest.raises(InputError) as error:
        parse_plan("optout: 0")
    *rules, note = re.findall("`(.+?)`", str(error.value))
    plan = parse_plan("\n".join(["Metric: m", *rules, f"{note} agreed on 4 May"]))
    assert [guard.amount for guard in plan.rules.guards] == ["0.01", "0.02", "1.2x"]


def test_a_page_written_in_portuguese_is_the_same_plan(tmp_path):
    with speaking("pt"):
        page = write_plan(clinic(), tmp_path)
    assert "Leva 9 semanas" in page.read_text("utf-8")
    assert read_plan(page) == clinic()


def test_a_page_with_a_section_for_its_hypothesis():
    plan = parse_plan(
        "# Plan\n\n## Hypothesis\n\nMessages of at most 80 words\nare read sooner.\n\n"
        "We think so.\n\nMetric: wait (lower is better)\nMinimum N: 212\n\n"
        "## Guardrails\n\n- margem: 0.01 higher is better\n\nWritten on 2026-05-01 by the team.\n"
    )
    assert plan.hypothesis == "Messages of at most 80 words are read sooner."
    assert [*map(str, (plan.rules.metric, *plan.rules.guards))] == [
        "wait:lower",
        "margem:0.01:higher",
    ]


@pytest.mark.parametrize("guards", ["Guardrail delivered: 1%", "## Guardrails\n- delivered: 1%\n"])
@pytest.mark.parametrize(
    "line",
    ["Direction: lower", "(higher is better)", "Here, lower values are better.", "Menor é melhor"],
)
def test_a_direction_on_its_own_line_is_never_dropped(guards, line):
    page = f"Metric: churn\nMinimum N: 212\n{guards}\n{line}"
    with pytest.raises(InputError, match=f"line {len(page.splitlines())}:"):
        parse_plan(page)
    assert parse_plan(page.replace(line, f"Note: {line}")).rules.metric.better == "higher"


@pytest.mark.parametrize(
    ("metric", "remark"),
    [
        ("churn:lower", "We think that B helps, and lower is better here."),
        ("replies", "Remember that for complaints lower is better."),
    ],
)
def test_a_remark_that_agrees_with_the_rules_is_a_note(metric, remark):
    rules = f"Metric: {metric}\nMinimum N: 212\nGuardrail complaints: 1%\n"
    assert parse_plan(f"{rules}\n{remark}").rules == parse_plan(rules).rules
