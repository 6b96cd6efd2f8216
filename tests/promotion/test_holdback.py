import pytest

from loopr_lab.errors import Refused
from tests.promotion.helpers import approve, prompt, ship, verdict


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        ({}, "v2 still beats v1"),
        ({"wins": False}, "neither clearly better nor worse"),
        ({"replies": 30}, "a rollback is advised"),
        ({"complaints": 9}, "a rollback is advised"),
        ({"n": 100, "replies": 2}, "too few rows"),
    ],
)
def test_a_holdback_advises_and_moves_nothing(loop, rows, advice):
    ship(loop, "two", 1)
    entry = loop.holdback(verdict(2, **rows))
    assert entry.advises_rollback == ("rollback" in advice)
    assert loop.history()[-1] == entry
    assert advice in str(loop.status())
    assert loop.prompt.read_text() == "two"


def test_a_holdback_needs_an_earlier_version_and_fresh_rows(loop):
    with pytest.raises(Refused, match="v1 is the first version"):
        loop.holdback(verdict())
    ship(loop, "two", 1)
    with pytest.raises(Refused, match="counted in E0001"):
        loop.holdback(verdict(end="2026-02-20", n=600))


def test_a_holdback_neither_promotes_nor_disturbs_the_next_candidate(loop, tmp_path):
    ship(loop, "two", 1)
    loop.candidate(prompt(tmp_path, "three"))
    loop.holdback(verdict(2))
    with pytest.raises(Refused, match="no verdict is waiting"):
        loop.decide("approved", by="Ana")
    approve(loop, 3)
    loop.holdback(verdict(3, wins=False))
    assert loop.promote().version == "v3"


def test_the_command_exits_1_when_it_advises_a_rollback(loop, loopr, example_csv):
    ship(loop, "two", 1)
    command = ("verdict", loop.folder, "--holdback", "--csv", example_csv, "--metric", "resposta")
    rules = ("--min-n", 212, "--from", "2026-05-04")
    assert loopr(*command, *rules).returncode == 0
    worse = loopr(*command, *rules, "--a", "B", "--b", "A")
    assert (worse.returncode, "a rollback is advised" in worse.stdout) == (1, True)
