"""What a person sees of a verdict: its lines and its card."""

from bs4 import BeautifulSoup

from loopr_lab.language import speaking
from loopr_lab.verdict import Mean, Rules, judge_counts
from loopr_lab.verdict.wording import verdict_lines

WIN = ((58, 300), (88, 300))


def card_text(verdict):
    return BeautifulSoup(verdict._repr_mimebundle_()["text/html"], "html.parser").get_text(" ")


def test_the_card_is_in_plain_words():
    text = card_text(judge_counts({"m": WIN, "g": ((2, 298), (4, 297))}, Rules("m", 212, "g:1%")))
    for words in ("B wins", "19.3% → 29.3%", "+10.0 points", "2/298 vs 4/297", "tolerance 1 point"):
        assert words in text
    assert "could be up to 2.8 points worse, blank in 2 of A and 3 of B" in text
    assert "z=" not in text
    assert "Δ" not in text


def test_a_columns_name_stays_text():
    name = "<img src=x>\x1b[2J"
    verdict = judge_counts({name: WIN}, Rules(name, 212))
    assert "<img" not in verdict._repr_mimebundle_()["text/html"]
    assert "\x1b" not in str(verdict)


def test_small_numbers_keep_their_digits():
    counts = {
        "m": ((20, 10**6), (60, 10**6)),
        "cost": (Mean(21, 10**6, 1e-10), Mean(42.5, 10**6, 1e-10)),
    }
    verdict = judge_counts(counts, Rules("m", 9, "cost:0.00001:lower"))
    assert "A=0.000020 (20/1000000)" in str(verdict)
    assert "0.0020% → 0.0060%" in card_text(verdict)
    for text in (str(verdict), card_text(verdict)):
        assert "0.0000210 (n=1000000)" in text
        assert "0.00001" in text
        assert "e-05" not in text


def test_portuguese_says_all_that_english_does_and_the_published_lines_stay():
    verdict = judge_counts({"m": WIN}, Rules("m", 212))
    published = verdict_lines(verdict, published=True)
    with speaking("pt"):
        assert "+0,0313" in str(verdict)
        assert "19,3%" in card_text(verdict)
        assert verdict_lines(verdict, published=True) == published
