import json

import polars as pl
import pytest

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Mean, Rate, Rules, judge

E0002 = Rules("resposta", 212, ["reclamou:0.01", "margem:0.01:higher"], "2026-05-04", "2026-07-26")
GOOD = '{"variante": "A", "ok": true, "x": 1.125}\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_example_as_json_lines(save, example_csv, encoding):
    lines = pl.read_csv(example_csv).write_ndjson().replace("\n", "\r\n")
    assert judge(save(lines, encoding=encoding), E0002) == judge(example_csv, E0002)


def test_nested_missing_and_late_keys(save):
    late = {"run": {"arm": "B"}, "scores": {"judge": 2.5}, "tags": [1], "reply": {"text": "x"}}
    lines = '{"run": {"arm": "A"}, "reply": "\\ud83d"}\n\n' * 1100 + json.dumps(late)
    verdict = judge(save(lines), Rules("scores.judge", 9), Columns("run.arm"))
    assert (verdict.metric.b, verdict.tally.rows) == (Mean(2.5, 1), (1100, 1))


def test_values_of_several_types(save):
    odd = '{"variante": "A", "ok": 0, "x": "2"}\n{"variante": "A", "ok": "sim", "x": NaN}\n'
    columns = judge(save(GOOD * 1200 + odd), Rules("ok", 9, ["x:0:lower"])).tally.columns
    assert (columns["ok"].a, columns["x"].a.total) == (Rate(1201, 1202), 1352)


@pytest.mark.parametrize("line", ['{"variante": "A", "ok"', "[1]", "7", "done", "[" * 5000])
def test_a_broken_line_is_named(save, line):
    with pytest.raises(InputError, match="line 1201: JSON Lines needs one whole object"):
        judge(save(GOOD * 1200 + line + "\n" + GOOD), Rules("ok", 9))


@pytest.mark.parametrize("value", ['"maybe"', "[true]", '"1,5"'])
def test_a_bad_value_is_named(save, value):
    with pytest.raises(InputError, match="row 1202, column x"):
        judge(save(GOOD * 1200 + "\n" + GOOD.replace("1.125", value)), Rules("x", 9))


@pytest.mark.parametrize("content", [[{"ok": 1}] * 2, {"results": {"ok": 1}}])
def test_plain_json_is_told_apart(save, content):
    with pytest.raises(InputError, match="line 1: JSON Lines"):
        judge(save(json.dumps(content, indent=2)), Rules("ok", 9))


def test_a_code_fence_is_named(save):
    with pytest.raises(InputError, match="line 1: JSON Lines"):
        judge(save(f"```json\n{GOOD}```\n"), Rules("ok", 9))
