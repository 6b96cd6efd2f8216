"""The course as a learner meets it: in JupyterLab, with a mouse and with a keyboard."""

import json
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from loopr_lab.course.install import copy_course
from loopr_lab.course.kit.content import lesson_names, load_content
from loopr_lab.course.kit.notebooks import WIDGET_VIEW
from tests.browser.lab import option

BROKEN = "[data-mime-type='application/vnd.jupyter.stderr'], .jupyter-widgets-error-widget"
MARTA = "02_promote_and_roll_back"


def options_of(question, right):
    return [o for o in question.options if o.is_right == right]


def test_the_server_is_on_loopback_and_wants_its_token(lab):
    assert lab.server["hostname"] == "127.0.0.1"
    assert lab.server["token"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(lab.server["url"] + "api/contents")


@pytest.mark.parametrize("name", lesson_names())
def test_a_lesson_comes_unrun_then_runs_and_its_quiz_completes(lab, name):
    content = load_content(name)
    (lab.folder / f"notebooks/{name}.ipynb").unlink()  # another test may have saved it
    copy_course(lab.folder)
    expect(lab.open(name).locator(".jp-OutputArea-output")).to_have_count(0)

    notebook = lab.run_all()
    quiz = lab.cell("lesson.quiz()")
    for question in content.quiz.values():
        option(quiz, options_of(question, True)[0].say).click()
    expect(quiz).to_contain_text("Lesson complete")
    expect(notebook.locator(BROKEN)).to_have_count(0)
    expect(notebook).not_to_contain_text("Run this cell in JupyterLab")


def test_a_wrong_answer_is_explained_and_progress_outlives_the_kernel(lab):
    lab.run("00_start_here")
    quiz = lab.cell("lesson.quiz()")
    question = load_content("00_start_here").quiz["who_decides"]
    option(quiz, options_of(question, False)[0].say).click()
    expect(quiz).to_contain_text(f"Review: “{question.review}”")
    option(quiz, options_of(question, True)[0].say).press("Space")
    expect(quiz).to_contain_text("1 of 3 right, 0 at the first try")

    lab.stop_kernels()
    lab.run("00_start_here")
    expect(lab.cell("lesson.quiz()")).to_contain_text("1 of 3 right")
    progress = lab.cell("my_progress()")
    progress.get_by_role("textbox", name="Your name").press_sequentially("learner one")
    lab.page.keyboard.press("Tab")
    lab.page.keyboard.press("Space")
    expect(progress).to_contain_text("progress-learner-one.json")


def test_a_saved_lesson_reopens_without_a_broken_widget(lab):
    lab.run(MARTA)
    lab.command("docmanager:save")
    saved = (lab.folder / f"notebooks/{MARTA}.ipynb").read_text(encoding="utf-8")
    assert "version" in json.loads(saved)["metadata"]["language_info"]  # so the save did happen
    assert WIDGET_VIEW not in saved
    lab.stop_kernels()
    notebook = lab.open(MARTA)
    expect(lab.cell("lesson.quiz()")).to_contain_text("Question 1.")
    expect(notebook).not_to_contain_text("model not found")


def test_after_a_restart_the_progress_cell_runs_alone_and_tells_the_truth(lab):
    lab.run("00_start_here")
    for question in load_content("00_start_here").quiz.values():
        option(lab.cell("lesson.quiz()"), options_of(question, True)[0].say).dblclick()
    expect(lab.cell("my_progress()")).to_contain_text("✓ complete")
    lab.command("docmanager:save")
    lab.stop_kernels()

    lab.open("00_start_here")
    progress = lab.cell("my_progress()")
    expect(progress).not_to_contain_text("not started")
    progress.locator(".jp-InputArea-editor").click()
    lab.page.keyboard.press("Shift+Enter")
    expect(progress).to_contain_text("✓ complete")


def test_a_widget_shows_after_the_page_was_reloaded_while_the_kernel_was_busy(lab, tmp_path):
    lab.run("00_start_here")
    lab.command("docmanager:save")
    release = tmp_path / "release"
    lab.page.evaluate(
        "code => { jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code }) }",
        f"import os, time\nwhile not os.path.exists({str(release)!r}): time.sleep(0.1)",
    )
    lab.page.reload()
    quiz = lab.cell("lesson.quiz()")
    quiz.locator(".jp-InputArea-editor").click()
    lab.page.wait_for_timeout(3000)
    lab.page.keyboard.press("Control+Enter")
    lab.page.wait_for_timeout(6000)  # the page gives up asking the kernel for its widgets
    release.touch()
    question = load_content("00_start_here").quiz["who_decides"]
    expect(right := option(quiz, options_of(question, True)[0].say)).to_be_visible()
    right.click()
    expect(quiz).to_contain_text("1 of 3 right")
