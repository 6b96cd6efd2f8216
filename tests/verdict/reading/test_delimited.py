"""Delimited text: every way of saving the example gives its verdict, or names the bad row."""

import csv
import io
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.verdict import Rate, Rules, judge
from loopr_lab.verdict.reading import delimited

GUARDS = ["reclamou:0.01", "optout:0.005", "margem:0.01:higher"]
E0002 = Rules("resposta", 212, GUARDS, "2026-05-04", "2026-07-26")
TINY = Rules("ok", 1000)


@pytest.fixture(scope="module")
def example(example_csv):
    return example_csv.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def expected(example_csv):
    return judge(example_csv, E0002)


def rewritten(content, line_end="\n", **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator=line_end, **dialect).writerows(csv.reader(io.StringIO(content)))
    return out.getvalue()


def with_line(content, number, change):
    lines = content.split("\n")
    lines[number - 1] = change(lines[number - 1])
    return "\n".join(lines)


def header_of(content):
    return content.partition("\n")[0]


SAME = {
    "semicolons and decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda t: rewritten(t, quoting=csv.QUOTE_ALL).replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t"),
    "pipes": lambda t: t.replace(",", "|"),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "byte-order mark": lambda t: "\ufeff" + t,
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "title": lambda t: '"Propostas; resposta,\nby week"\n\n# exported today\n' + t,
    "empty rows": lambda t: t.replace("\nP14", "\n\n,,,,,,,,,,,,\n  \nP14"),
    "footnote": lambda t: t + "\nExported by the clinic\n",
    "header spelling": lambda t: with_line(t, 1, lambda h: h.upper().replace(",", " , ")),
    "repeated header": lambda t: with_line(t, 1200, lambda row: f"{header_of(t)}\n{row}"),
    "spaces after separators": lambda t: t.replace(",", ", "),
    "spaces before quotes": lambda t: rewritten(t, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "a separator after each row": lambda t: with_line(t.replace("\n", ",\n"), 1, lambda h: h[:-1]),
    "blank ends dropped": lambda t: t.replace(",\n", "\n"),
    "quoted line break": lambda t: with_line(t, 1200, lambda row: row + '"said ""no"",\ntwice"'),
    "inch marks": lambda t: re.sub(r"(P1[34]00.*)", r'\g<1>5" nails', t),
    "an unused name twice": lambda t: t.replace("custo", "segmento", 1),
    "junk outside the window": lambda t: with_line(t, 5, lambda row: row.replace("não", "?")),
    "an id repeated outside the window": lambda t: t.replace("P0001", "P1400"),
}


@pytest.mark.parametrize("change", SAME.values(), ids=SAME)
def test_the_same_rows_give_the_same_verdict(save, example, expected, change):
    assert change(example) != example
    assert judge(save(change(example)), E0002) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-32"])
def test_encodings(save, example, expected, encoding):
    assert judge(save(example, encoding=encoding), E0002) == expected


def test_a_stray_byte_in_an_unused_column_is_harmless(save, example, expected):
    assert judge(save(example.rstrip().encode() + b"cora\xe7\xe3o\n"), E0002) == expected


def test_glob_characters_are_only_a_name(save, example, expected):
    save("variante,resposta\nA,talvez\n", "rows1.csv")
    assert judge(save(example, "rows[12]*.csv"), E0002) == expected


def test_a_totals_row_is_reported_and_not_counted(save, example, expected):
    tally = judge(save(example + "Total,,,,,335,57,18.04,14,7,,,\n"), E0002).tally
    assert tally.columns == expected.tally.columns
    assert tally.left_out == {"(no arm)": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row.replace(".", ","), "row 1200: it has 1[45] cells and the header has 13"),
        (lambda row: row.replace(",v1", ""), "row 1200: it has 12 cells"),
        (lambda row: row.replace(",v1", "") + '"a, b"', "row 1200: it has 12 cells"),
        (lambda row: row + "one, two", "row 1200: it has 14 cells"),
        (lambda row: row + '"never closed', "row 1200: a quote is out of place"),
    ],
)
def test_a_malformed_row_is_named(save, example, change, message):
    with pytest.raises(InputError, match=message):
        judge(save(with_line(example, 1200, change)), E0002)


def test_a_lost_cell_and_an_extra_one_do_not_cancel_out(save, example):
    lost = with_line(example, 1200, lambda row: row.replace(",v1", ""))
    with pytest.raises(InputError, match="row 1201: it has 14 cells"):
        judge(save(with_line(lost, 1201, lambda row: row + "one, two")), E0002)


def test_rows_are_numbered_as_in_a_spreadsheet(save):
    path = save('"A\ntitle"\n\nvariante,ok,note\nA,sim,"two\nlines"\n\nB,talvez,x\n')
    with pytest.raises(InputError, match="row 6, column ok: 'talvez'"):
        judge(path, TINY)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n\n", "is empty"),
        (b"variante,ok\n", "no rows below its header"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not readable text"),
        (b"PK\x03\x04 not a workbook", "as a workbook"),
        (b"PAR1 not Parquet", "cannot read"),
        (b"variante,okay\nA,1\n", r"no column 'ok' \(did you mean 'okay'\?\)"),
        (b"grupo,ok\nA,1\n", "Its columns are 'grupo', 'ok'. Name .* --variant-col"),
        (b"variante,ok,OK\nA,1,0\n", "2 columns named 'ok'"),
    ],
)
def test_an_unusable_file_says_why(save, content, message):
    with pytest.raises(InputError, match=message):
        judge(save(content), TINY)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.csv: No such file"):
        judge(tmp_path / "absent.csv", TINY)
    with pytest.raises(InputError, match="Is a directory"):
        judge(tmp_path, TINY)


def test_a_large_regular_file_is_never_parsed_in_python(tmp_path, monkeypatch):
    path = tmp_path / "rows.csv"
    path.write_bytes(b"variante,ok,note\n" + 'A,sim,"ç,\nb"\nB,não,\n'.encode() * 80_000)
    with path.open("ab") as file:
        file.write(b"\n\nA,sim,\xe7")
    monkeypatch.delattr(delimited, "_rows")
    assert judge(path, TINY).metric.a == Rate(80_001, 80_001)


NOTES = st.text(st.sampled_from('x ,;"\n\r\tç'), max_size=6)
ROWS = st.lists(st.tuples(st.sampled_from("AB"), NOTES, st.booleans()), min_size=1, max_size=8)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS, st.sampled_from(delimited.SEPARATORS))
def test_no_note_changes_the_counts(save, rows, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([("variante", "note", "ok"), *rows])
    metric = judge(save(out.getvalue()), TINY).metric
    for label, arm in zip("AB", (metric.a, metric.b), strict=True):
        answers = [ok for variant, _, ok in rows if variant == label]
        assert arm == Rate(sum(answers), len(answers))


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_excels_mac_and_dos_files(save, encoding):
    path = save("variante;ok\nA;sim\nA;não\nA;Não\n", encoding=encoding)
    assert judge(path, TINY).metric.a.value == 1 / 3
