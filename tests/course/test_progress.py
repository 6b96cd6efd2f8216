import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from loopr_lab.course import Lesson
from loopr_lab.course.classroom import read_class
from loopr_lab.course.kit.content import load_content
from loopr_lab.course.kit.progress import export_progress, progress_path, read_progress, updating
from loopr_lab.course.kit.quiz import Quiz, Score
from loopr_lab.errors import InputError

LESSON = "01_verdicts"
QUESTIONS = load_content(LESSON).quiz
FORMAT_1 = """{"format": 1, "learner": null, "lessons": {"01_verdicts": {
  "tries": {"meaning_of_z": [false, true], "short_sample": [true]}, "solved": ["z_by_hand"]}}}"""


def answer(path, key, right):
    option = next(option for option in QUESTIONS[key].options if option.is_right == right)
    Quiz(LESSON, QUESTIONS, path).answer(key, option)


def record_many(path, lesson):
    for number in range(25):
        with updating(path, lesson) as done:
            done.solved.append(str(number))


def test_a_quiz_is_complete_when_every_question_has_been_right(tmp_path):
    path, total = tmp_path / "progress.json", len(QUESTIONS)
    first, *others = QUESTIONS
    answer(path, first, False)
    for key in others:
        answer(path, key, True)
    assert not Quiz(LESSON, QUESTIONS, path).score.complete
    answer(path, first, True)
    answer(path, first, False)
    score = Quiz(LESSON, QUESTIONS, path).score
    assert score == Score(total, total - 1, total)
    assert score.complete


def test_only_a_right_answer_to_an_exercise_is_saved():
    lesson = Lesson(LESSON)
    assert "Not attempted" in lesson.check("most_complaints", ...).text
    assert "Not yet" in lesson.check("most_complaints", 9).text
    assert not progress_path().exists()
    lesson.check("most_complaints", 4)
    assert read_progress(progress_path()).of(LESSON).solved == ["most_complaints"]


def test_an_answer_is_shown_as_text():
    assert "<img" not in Lesson(LESSON).check("most_complaints", "<img src=x>").html


def test_a_mistyped_name_lists_the_choices():
    with pytest.raises(InputError, match="choose from z_by_hand"):
        Lesson(LESSON).hint("z")


def test_two_kernels_lose_nothing(tmp_path):
    path = tmp_path / "progress.json"
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(record_many, [path, path], ["one", "two"]))
    assert [len(done.solved) for done in read_progress(path).lessons.values()] == [25, 25]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_whole(tmp_path, encoding):
    path = tmp_path / "progress.json"
    path.write_text(FORMAT_1, encoding=encoding)
    assert Quiz(LESSON, QUESTIONS, path).score == Score(2, 1, len(QUESTIONS))
    assert read_progress(path).of(LESSON).solved == ["z_by_hand"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "Expecting"),
        ("{}", "no 'format'"),
        ('{"format": 2}', "newer"),
        (FORMAT_1.replace("false", '"no"'), "true or false"),
        ("[" * 100_000, "recursion"),
    ],
    ids=range(5),
)
def test_unreadable_progress_is_named_and_left_alone(tmp_path, text, cause):
    path = tmp_path / "progress.json"
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        answer(path, "meaning_of_z", True)
    assert path.read_text() == text


def test_the_command_shows_exports_and_resets(tmp_path, loopr, monkeypatch):
    monkeypatch.delenv("LOOPR_PROGRESS")
    notebooks = tmp_path / "notebooks"
    notebooks.mkdir()
    (notebooks / "progress.json").write_text(FORMAT_1)
    assert "quiz 2/4  exercises 1/3  started" in loopr("progress", tmp_path).stdout
    assert loopr("progress", tmp_path, "--export", "../Aluna Três").returncode == 0
    export = json.loads((notebooks / "progress-aluna-tres.json").read_text(encoding="utf-8"))
    assert export == {**json.loads(FORMAT_1), "learner": "../Aluna Três"}
    assert loopr("progress", tmp_path, "--reset").returncode == 0
    assert "quiz 2/4" not in loopr("progress", tmp_path).stdout
    assert [backup.read_text() for backup in notebooks.glob("*.bak")] == [FORMAT_1]
    assert loopr("progress", tmp_path / "elsewhere").returncode == 2


def test_a_class_becomes_one_table_and_its_most_missed_questions(tmp_path, loopr):
    exports = tmp_path / "exports"
    exports.mkdir()
    tries = {"one": (False, False), "two": (False, True), "three\x1b[2J": (True, True)}
    for number, (learner, (on_z, on_sample)) in enumerate(tries.items()):
        path = tmp_path / f"{number}.json"
        answer(path, "meaning_of_z", on_z)
        answer(path, "short_sample", on_sample)
        export_progress(path, learner).rename(exports / f"{number}.json")
    (exports / "notes.json").write_text("[]")

    report = read_class(exports)
    assert list(report.table["learner"]) == ["one", "two", "three [2J"]
    assert list(report.table["1"]) == ["0/4", "1/4", "2/4"]
    assert [(q.ask, q.missed, q.tried) for q in report.missed] == [
        (QUESTIONS["meaning_of_z"].ask, 2, 3),
        (QUESTIONS["short_sample"].ask, 1, 3),
    ]
    bars = report.plot_missed().figure.axes[0].patches
    assert [bar.get_width() for bar in bars] == pytest.approx([2 / 3, 1 / 3])

    done = loopr("classroom", exports)
    assert "Skipped" in done.stdout
    assert (exports / "most-missed.png").read_bytes().startswith(b"\x89PNG")
    assert loopr("classroom", tmp_path / "nowhere").returncode == 2
