"""What every lesson must satisfy. `-k 01_verdicts` selects one."""

import copy
import re
import tomllib
from collections import Counter
from pathlib import Path

import nbformat
import pytest

from loopr_lab.course.kit.content import lesson_names, load_content, topic
from loopr_lab.course.kit.notebooks import (
    WIDGET_VIEW,
    answered,
    code_cells,
    execute,
    exercise_cells,
    notebook_name,
)
from loopr_lab.language import current_language, speaking

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
MISTAKES = Path(__file__).with_name("mistakes")

each_lesson = pytest.mark.parametrize("name", lesson_names())


@pytest.fixture(params=["en", "pt"])
def _each_language(request):
    with speaking(request.param):
        yield


in_each_language = pytest.mark.usefixtures("_each_language")


def read(name):
    return nbformat.read(NOTEBOOKS / notebook_name(name, current_language()), as_version=4)


def text_of(notebook, kind):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)


def feedback(cell):
    return cell.outputs[-1].data["text/plain"]


def length_rank(question):
    """0 if the right option is the longest, 1 if it is the next longest, and so on."""
    return [o.is_right for o in sorted(question.options, key=lambda o: -len(o.say))].index(True)


def test_every_notebook_is_a_lesson():
    assert sorted({path.name.split(".")[0] for path in NOTEBOOKS.glob("*.ipynb")}) == lesson_names()


@each_lesson
@in_each_language
def test_the_notebook_uses_all_of_its_content(name):
    notebook, content = read(name), load_content(name)
    code, prose = text_of(notebook, "code"), text_of(notebook, "markdown")
    assert f'Lesson("{name}"' in code
    assert "lesson.diagram()" in code
    assert "lesson.quiz()" in code
    assert sorted(re.findall(r'lesson\.predict\("(\w+)"', code)) == sorted(content.predictions)
    assert sorted(key for key, _ in exercise_cells(notebook)) == sorted(content.exercises)
    assert len(re.findall(r"\*\*(Done when|Pronto quando)", prose)) == len(content.exercises)
    headings = re.findall(r"^#+ (.+)$", prose, re.MULTILINE)
    assert headings[0] == f"{int(name[:2])} · {content.title}"
    assert {question.review for question in content.quiz.values()} <= set(headings)


@each_lesson
def test_the_notebook_imports_only_its_lesson_and_the_public_engines(name):
    modules = re.findall(r"(?:from|import) (loopr_lab[\w.]*)", text_of(read(name), "code"))
    public = [
        "course",
        f"course.lessons.{topic(name)}",
        "verdict",
        "promotion",
        "longrun",
        "learning",
    ]
    public += ["longrun.watchdog", "longrun.schedule", "errors"]
    assert set(modules) <= {f"loopr_lab.{module}" for module in public}


@each_lesson
@in_each_language
def test_the_saved_notebook_is_run_strict_and_clean(name):
    notebook = read(name)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(feedback(cell).startswith("○") for _, cell in exercise_cells(notebook))
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    for cell in cells:
        for output in cell.outputs:
            assert output.get("name") != "stderr"
            if "image/png" in output.get("data", {}):
                assert output.metadata["image/png"]["alt"]
                del output.data["image/png"]
    unfit = rf"{re.escape(WIDGET_VIEW)}|nbval.(skip|ignore)|raises.exception|Traceback|/(tmp|home)/"
    assert not re.search(unfit, nbformat.writes(notebook), re.IGNORECASE)


@each_lesson
def test_the_right_answer_cannot_be_told_by_its_place_or_length(name):
    questions = load_content(name).quiz.values()
    assert len({[o.is_right for o in question.options].index(True) for question in questions}) > 1
    assert max(Counter(map(length_rank, questions)).values()) <= (len(questions) + 1) // 2


@each_lesson
def test_typical_mistakes_fail_and_solutions_pass_twice(name):
    """As a learner works: each mistake, then the solution, and every cell run a second time."""
    notebook, exercises = read(name), load_content(name).exercises
    mistakes = tomllib.loads((MISTAKES / f"{name}.toml").read_text(encoding="utf-8"))
    assert mistakes.keys() == exercises.keys()
    exercise_of = {cell.id: key for key, cell in exercise_cells(notebook)}
    cells, expected = [], []
    for cell in code_cells(notebook):
        if (key := exercise_of.get(cell.id)) is None:
            cells += [cell, copy.deepcopy(cell)]
            continue
        tries = [(None, "○", ""), *((m["code"], "✗", m["says"]) for m in mistakes[key])]
        for code, mark, says in [*tries, *2 * [(exercises[key].solution, "✓", "")]]:
            cells.append(
                nbformat.v4.new_code_cell(answered(cell.source, code) if code else cell.source)
            )
            expected.append((cells[-1], mark, says))
    notebook.cells = cells
    execute(notebook, NOTEBOOKS)
    for cell, mark, says in expected:
        assert feedback(cell).startswith(mark), (cell.source, feedback(cell))
        assert says in feedback(cell), cell.source
