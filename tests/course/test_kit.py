import pytest

from loopr_lab.course import Lesson
from loopr_lab.course.kit import lesson as lesson_module
from loopr_lab.course.kit import panel
from loopr_lab.course.kit.chart import Chart, canvas
from loopr_lab.course.kit.content import Exercise
from loopr_lab.course.kit.exercise import require
from loopr_lab.course.kit.progress import progress_path, read_progress
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.course.lessons.start_here import checks
from loopr_lab.language import speaking


def click(choices, index):
    choices.rows[index].children[0].click()


@pytest.fixture
def _clicks_are_quick(monkeypatch):
    monkeypatch.setattr(panel, "DOUBLE_CLICK_SECONDS", 3600)


@pytest.mark.usefixtures("_clicks_are_quick")
def test_a_second_click_does_not_answer_the_next_question():
    answers = []
    choices = panel.Choices(lambda index: (answers.append(index), choices.offer("cd")), "ab")
    for index in (0, 0, 1):
        click(choices, index)
    assert answers == [0]


@pytest.mark.usefixtures("_clicks_are_quick")
def test_a_double_click_in_a_quiz_is_one_try_and_another_option_may_follow():
    lesson = Lesson("00_start_here")
    key, question = next(iter(lesson.content.quiz.items()))
    rights = [option.is_right for option in question.options]
    choices = lesson.quiz().children[0].choices
    for right in (False, False, True):
        click(choices, rights.index(right))
    assert read_progress(progress_path()).of(lesson.name).tries == {key: [False, True]}


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("18%", 0.18, "18%"),
        ("18", 0.18, "18%"),
        ("0.18", 0.18, "18%"),
        ("18,36 %", 0.1836, "18.36%"),
        ("1", 0.01, "1%"),
        ("900", 0.6, "60%"),
        ("soon", 0.3, "30%"),
        ("", 0.3, "30%"),
    ],
)
def test_a_slider_takes_a_percentage_as_people_type_it(typed, value, shown):
    slider = Slider("Rate", 0.3, 0.01, 0.6, 0.01, ".0%")
    slider.box.value = typed
    assert (slider.value, slider.box.value) == (value, shown)
    assert slider.handle.value == round(value, 2)


def test_a_slider_of_whole_numbers_gives_ints():
    slider = Slider("Rows", 300, 50, 5000, 50)
    slider.handle.value = 350.0
    assert (type(slider.value), slider.box.value) == (int, "350")
    slider.box.value = "1,212"
    assert slider.value == 1212


def test_portuguese_figures_have_decimal_commas():
    figure, (axes,) = canvas("t")
    axes.plot([0, 1])
    with speaking("pt"):
        assert Chart(figure, "alt").png
        assert "0,4" in [label.get_text() for label in axes.get_yticklabels()]


def test_the_work_folder_is_visible_linked_and_never_emptied(tmp_path, monkeypatch):
    monkeypatch.delenv("LOOPR_THROWAWAY_WORK")
    monkeypatch.setattr(lesson_module, "KERNEL_FOLDER", tmp_path)
    lesson = Lesson("00_start_here")
    (lesson.work_folder("plan") / "a <b>.md").write_text("mine")
    (kept,) = lesson.work_folder("plan").iterdir()
    assert kept == tmp_path / "my-work/plan/a <b>.md"
    assert '"my-work/plan/a%20%3Cb%3E.md">my-work/plan/a &lt;b&gt;.md<' in lesson.link(kept).html


def test_a_lesson_goes_on_with_the_solution_until_the_learners_function_passes(monkeypatch, capsys):
    lesson = Lesson("00_start_here")
    solution = Exercise("", "def double(x): return 2 * x")
    monkeypatch.setitem(lesson.content.exercises, "double", solution)
    monkeypatch.setattr(checks, "double", lambda f: require(f(3) == 6, "no") or "", raising=False)

    assert lesson.yours_or_ours("double", lambda x: ...)(4) == 8
    assert "uses the solution's" in capsys.readouterr().out
    passing = (2).__mul__
    assert lesson.yours_or_ours("double", passing) is passing
