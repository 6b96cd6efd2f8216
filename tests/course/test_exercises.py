"""Right answers that differ from the lessons' solutions, and how errors reach a learner."""

import nbformat
import pandas as pd
import pytest
from nbclient.exceptions import CellExecutionError

from loopr_lab.course import Lesson
from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.kit.notebooks import execute
from loopr_lab.course.lessons.your_own_data.checks import overlapping_exports, warehouse_query
from loopr_lab.course.lessons.your_own_data.warehouse import warehouse
from loopr_lab.errors import InputError


def test_rows_whose_ids_became_the_index(example_csv):
    rows = pd.read_csv(example_csv)
    mended = pd.concat([rows, rows]).groupby("id").first()
    assert grade(overlapping_exports, mended, rows)[0] == "right"


def test_a_query_that_also_counts_complaints(example_csv):
    query = """SELECT arm, SUM(replied), COUNT(replied), SUM(complained) FROM messages
        WHERE date(sent_at) BETWEEN '2026-05-04' AND '2026-07-26' GROUP BY arm"""
    database = warehouse(pd.read_csv(example_csv))
    assert grade(warehouse_query, query, database)[0] == "right"
    database.close()


def test_a_shown_error_names_the_file_and_not_its_scratch_folder(capsys):
    lesson = Lesson("04_your_own_data")
    with lesson.showing_errors():
        raise InputError(f"{lesson.scratch('shop') / 'a.csv'}, row 4: use %d/%m/%Y")
    assert capsys.readouterr().out == "a.csv, row 4: use %d/%m/%Y\n"


def test_the_packages_errors_stop_a_cell_without_a_traceback(tmp_path):
    source = (
        "from loopr_lab.course import Lesson\nfrom loopr_lab.verdict import Rules\n"
        "Lesson('01_verdicts')\nRules('resposta', 0)"
    )
    cell = nbformat.v4.new_code_cell(source)
    with pytest.raises(CellExecutionError):
        execute(nbformat.v4.new_notebook(cells=[cell]), tmp_path)
    shown = "".join(cell.outputs[-1].traceback)
    assert "the minimum N must be at least 1" in shown
    assert "rules.py" not in shown
