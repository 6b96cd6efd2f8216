import json
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from loopr_lab.course import Lesson
from loopr_lab.course.classroom import read_class
from loopr_lab.course.kit.content import load_content
from loopr_lab.course.kit.progress import (
    export_progress,
    progress_path,
    read_progress,
    record_answer,
    updating,
)
from loopr_lab.course.lessons.start_here import my_progress
from loopr_lab.errors import InputError

FIRST, LESSON = "00_start_here", "01_verdicts"
QUESTIONS = load_content(LESSON).quiz
FORMAT_1 = """{"format": 1, "learner": null, "lessons": {"01_verdicts": {
  "tries": {"meaning_of_z": [false, true], "short_sample": [true]}, "solved": ["z_by_hand"]}}}"""


def answer(path, key, right):
    record_answer(path, LESSON, key, right)


def score_in(path):
    score = read_progress(path).score(LESSON)
    return score.right, score.right_at_first_try, score.complete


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
    assert score_in(path) == (total - 1, total - 1, False)
    answer(path, first, True)
    answer(path, first, False)
    assert score_in(path) == (total, total - 1, True)


def test_only_a_right_answer_to_an_exercise_is_saved():
    lesson = Lesson(FIRST)
    assert "Not attempted" in lesson.check("reply_rate", ...).text
    assert "Not yet" in lesson.check("reply_rate", 9).text
    assert not progress_path().exists()
    lesson.check("reply_rate", 0.17)
    assert read_progress(progress_path()).of(FIRST).solved == ["reply_rate"]


def test_an_answer_is_shown_as_text():
    assert "<img" not in Lesson(FIRST).check("reply_rate", "<img src=x>").html


def test_a_mistyped_name_lists_the_choices():
    with pytest.raises(InputError, match="choose from reply_rate"):
        Lesson(FIRST).hint("z")


def test_two_kernels_lose_nothing(tmp_path):
    path = tmp_path / "progress.json"
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(record_many, [path, path], ["one", "two"]))
    assert [len(done.solved) for done in read_progress(path).lessons.values()] == [25, 25]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_whole(tmp_path, encoding):
    path = tmp_path / "progress.json"
    path.write_text(FORMAT_1, encoding=encoding)
    assert score_in(path) == (2, 1, False)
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
    assert re.search(r"quiz 2/\d  exercises 1/\d  started", loopr("progress", tmp_path).stdout)
    assert loopr("progress", tmp_path, "--export", "../Aluna Três").returncode == 0
    export = json.loads((notebooks / "progress-aluna-tres.json").read_text(encoding="utf-8"))
    assert export == {**json.loads(FORMAT_1), "learner": "../Aluna Três"}
    assert loopr("progress", tmp_path, "--reset").returncode == 0
    assert "quiz 2/" not in loopr("progress", tmp_path).stdout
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
    assert list(report.table["1"]) == [f"{right}/{len(QUESTIONS)}" for right in range(3)]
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


def test_an_export_that_is_sent_again_counts_once(tmp_path):
    path, exports = tmp_path / "progress.json", tmp_path / "exports"
    exports.mkdir()
    answer(path, "meaning_of_z", False)
    early = export_progress(path, "Learner One").read_text()
    answer(path, "meaning_of_z", True)
    export_progress(path, "learner one ").rename(exports / "progress (1).json")
    (exports / "progress.json").write_text(early)  # downloaded last

    report = read_class(exports)
    assert list(report.table["1"]) == [f"1/{len(QUESTIONS)}"]
    assert [(q.missed, q.tried) for q in report.missed] == [(1, 1)]
    assert "same learner's name" in report.skipped[0]


def test_the_plot_is_in_the_format_of_its_name(tmp_path, loopr):
    answer(tmp_path / "progress.json", "meaning_of_z", False)
    chart = read_class(tmp_path).plot_missed()
    for name, start in {"a.pdf": b"%PDF", "a.SVG": b"<?xml", "a.png": b"\x89PNG"}.items():
        chart.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    done = loopr("classroom", tmp_path, "--plot", tmp_path / "a.docx")
    assert (done.returncode, (tmp_path / "a.docx").exists()) == (2, False)


@pytest.mark.parametrize("inside", ["", "notebooks", "docs"])
def test_the_command_finds_the_copy_that_it_is_run_in(tmp_path, loopr, monkeypatch, inside):
    monkeypatch.delenv("LOOPR_PROGRESS")
    loopr("lab", tmp_path, "--no-launch")
    assert loopr("progress", "--export", "one", cwd=tmp_path / inside).returncode == 0
    assert (tmp_path / "notebooks/progress-one.json").exists()


def test_the_table_follows_the_quiz_and_is_never_saved_out_of_date():
    view = my_progress()
    for key in load_content(FIRST).quiz:
        record_answer(progress_path(), FIRST, key, True)
    assert "✓ complete" in view.children[0].value
    assert "not started" not in view.fallback


def test_a_lesson_that_was_finished_before_a_question_was_added_stays_finished(tmp_path):
    first_four = ["guardrail_beats_gain", "meaning_of_z", "short_sample", "tolerance_afterwards"]
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    tries = {key: [True] for key in first_four}
    old.write_text(json.dumps({"format": 1, "lessons": {LESSON: {"tries": tries}}}))
    for key in first_four:
        answer(old, key, True)
        answer(new, key, True)
    assert [score_in(old), score_in(new)] == [(4, 4, True), (4, 4, False)]
