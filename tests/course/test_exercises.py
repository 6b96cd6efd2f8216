"""Right answers that differ from the lessons' solutions, and how errors reach a learner."""

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from loopr_lab.course import Lesson
from loopr_lab.course.kit.notebooks import execute
from loopr_lab.errors import InputError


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
