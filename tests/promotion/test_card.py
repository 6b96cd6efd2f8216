import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter

from loopr_lab.errors import InputError
from loopr_lab.language import speaking
from loopr_lab.promotion import Card
from loopr_lab.verdict import Mean, Rules, judge_counts
from tests.promotion.helpers import verdict

texts = st.text(st.sampled_from("a{}|\n\r\x0b\x1b\x85\u2028")).map("H{}".format)


def test_a_bare_verdict_makes_a_card():
    counts = {"r": ((58, 300), (89, 300)), "c": ((1, 300), (6, 300))}
    card = Card(judge_counts(counts, Rules("r", 166, ["c:1%"])), "Be brief", 1234567)
    assert str(card).splitlines() == [
        'CYCLE — hypothesis: "Be brief"',
        "Result:      r 19.3% → 29.7% (58/300 vs 89/300), gain +10.3 points "
        "(95% interval +3.5 to +17.1)  [VERDICT: A_SEGUE]",
        "Guardrails:  c 1/300 vs 6/300, tolerance 1 point, could be up to 4.0 points worse: FAILS",
        "Cost:        1,234,567 tokens this cycle (taken from the quota)",
        "Decision:    approve / reject / wait for more data",
    ]


def test_small_numbers_keep_their_digits_under_the_published_name_too(loop, loopr):
    cost = (Mean(0.0036, 300, 1e-12), Mean(0.0027, 300, 1e-12))
    loop.record(judge_counts({"cost": cost}, Rules("cost:lower", 200)))
    assert "0.0000120 → 0.00000900" in loopr("card", loop.folder, "--hypothesis", "H").stdout
    assert "0,0000120 → 0,00000900" in loopr("cartao", loop.folder, "--hipotese", "H").stdout


def test_an_empty_test_with_no_guardrails_or_cost_makes_a_card():
    lines = str(Card(verdict(n=0, guards=[]), "H")).splitlines()
    assert lines[2:4] == ["Guardrails:  none", "Cost:        not given"]


@given(texts, texts, st.sampled_from(["en", "pt"]))
def test_a_card_has_five_lines_whatever_people_type(text, reason, language):
    judged = verdict(metric=f"m{text}", guards=[f"{text}:0"])
    with speaking(language):
        assert len(str(Card(judged, text, 0, (reason, text), planned=reason)).splitlines()) == 5
    assert len(Card(judged, text).published().splitlines()) == 5


@pytest.mark.parametrize(("hypothesis", "tokens"), [(" ", None), ("H", -1)])
def test_a_blank_hypothesis_or_negative_cost_is_an_error(hypothesis, tokens):
    with pytest.raises(InputError):
        Card(verdict(), hypothesis, tokens)


def test_a_notebook_shows_a_designed_card_in_which_text_stays_text(loop):
    loop.record(verdict(complaints=9))
    loop.record(verdict(2), amend="<i>why</i>")
    shown = DisplayFormatter().format(card := loop.card("<script>x</script>"))[0]
    assert shown["text/plain"] == str(card)
    words = BeautifulSoup(shown["text/html"], "html.parser").text
    for part in ("<script>x</script>", "<i>why</i>", "B wins", "failed a guardrail in E0001"):
        assert part in words
    assert "z=" not in words


def test_other_results_show_in_a_notebook_as_their_lines(loop):
    for result in (loop.record(verdict()), loop.status(), loop.history()):
        assert DisplayFormatter().format(result)[0]["text/plain"] == str(result)
