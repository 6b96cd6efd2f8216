"""Right answers that differ from the lessons' solutions, and how errors reach a learner."""

import nbformat
import numpy as np
import pytest
from nbclient.exceptions import CellExecutionError

from loopr_lab.course import Lesson
from loopr_lab.course.kit.exercise import Mistake, call, grade
from loopr_lab.course.kit.notebooks import execute
from loopr_lab.course.lessons.memory_store.checks import small_disk
from loopr_lab.course.lessons.unattended.checks import caps
from loopr_lab.errors import InputError
from loopr_lab.learning import FakeFs


def empties(words, _helper):
    words.clear()
    return words[0]


def forgets(_words, _helper):
    pass


def compares_all(_words, _helper):
    return np.arange(3) > 1


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (empties, "raised `IndexError: list index out of range`. It stopped at the line `return w"),
        (forgets, "returned nothing"),
        (compares_all, "returned a whole array"),
    ],
)
def test_a_failed_call_is_shown_as_it_was_made(function, said):
    with pytest.raises(Mistake) as mistake:
        call(function, ["a"], print)
    assert str(mistake.value).startswith(f"`{function.__name__}(['a'], …)` {said}")


def test_caps_may_be_worked_out_to_the_very_limit():
    assert grade(caps, 14 * 1.2, 3 * 1.2)[0] == "right"


def test_a_working_disk_may_keep_the_starters_last_line():
    class SmallDisk(FakeFs):
        def write(self, path, content):
            if len(content) > 50:
                raise OSError("full")
            super().write(path, content)
            return ...

    assert grade(small_disk, SmallDisk)[0] == "right"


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
