"""The course as a learner meets it: in JupyterLab, with a mouse and with a keyboard."""

import json
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from loopr_lab.course.kit.content import lesson_names, load_content
from loopr_lab.course.kit.notebooks import WIDGET_VIEW
from tests.browser.lab import BROWSER, running_lab

pytestmark = pytest.mark.skipif(
    BROWSER is None, reason="no browser: install chromium, or name one in LOOPR_BROWSER"
)
BROKEN = "[data-mime-type='application/vnd.jupyter.stderr'], .jupyter-widgets-error-widget"
MARTA = "02_promote_and_roll_back"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(server):
    yield server
    if server.page.url != "about:blank":
        server.stop_kernels()
    (server.folder / "notebooks/progress.json").unlink(missing_ok=True)


def option(cell, text):
    """The numbered button beside an option; its tooltip is the option's text."""
    return cell.get_by_title(text, exact=True).first


def options_of(question, right):
    return [o for o in question.options if o.is_right == right]


def test_the_server_is_on_loopback_and_wants_its_token(lab):
    assert lab.server["hostname"] == "127.0.0.1"
    assert lab.server["token"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(lab.server["url"] + "api/contents")


@pytest.mark.parametrize("name", lesson_names())
def test_a_lesson_reads_unrun_then_runs_and_its_quiz_completes(lab, name):
    content = load_content(name)
    first_question = next(iter(content.quiz.values())).ask.replace("`", "")
    lab.open(name)
    expect(lab.cell("lesson.quiz()")).to_contain_text(first_question)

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


def test_diagram_prediction_and_sliders_by_keyboard(lab):
    lab.run("01_verdicts")
    diagram = lab.cell("lesson.diagram()")
    diagram.get_by_role("button", name="Rows", exact=True).click()
    lab.page.keyboard.press("Tab")
    lab.page.keyboard.press("Space")
    expect(diagram).to_contain_text("Step 2 of 5")

    prediction = lab.cell('lesson.predict("e0001")')
    option(prediction, "`A_SEGUE`: A stays").press("Enter")
    expect(prediction).to_contain_text("Right.")

    explorer = lab.cell("what_if()")
    for _ in range(5):
        lab.slider(explorer, "Complaints in B").press("ArrowLeft")
    expect(explorer.get_by_alt_text("These numbers give B_GANHOU")).to_be_visible()


def test_the_conversation_ends_and_restarts(lab):
    lab.run(MARTA)
    talk = lab.cell("conversation_view(conversation_with_marta")
    talk.get_by_title("We agreed on 212").click()
    expect(talk).to_contain_text("AMOSTRA_INSUFICIENTE")
    talk.get_by_title("You may stop").press("Space")
    talk.get_by_title("It is five lines").click()
    expect(talk).to_contain_text("PROMOTED")
    expect(talk).to_contain_text("A good ending")
    talk.get_by_role("button", name="Start again").click()
    expect(talk).not_to_contain_text("PROMOTED")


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


def test_the_form_judges_an_upload_and_saves_a_report(lab, tmp_path):
    upload = tmp_path / "trial.csv"
    rows = [f"{arm};{int(n < wins)}" for arm, wins in (("old", 20), ("new", 45)) for n in range(99)]
    upload.write_text("\n".join(["group;paid", *rows]))
    lab.run("04_your_own_data")
    form = lab.cell('Form("')
    with lab.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload").click()
    chooser.value.set_files(upload)
    for label, choice in {
        "A, in use": "old",
        "B, the candidate": "new",
        "Test metric": "paid",
    }.items():
        form.get_by_label(label).select_option(label=choice)
    form.get_by_label("Hypothesis").fill("A <b>new</b> page")
    form.get_by_label("Minimum N").fill("90")
    form.get_by_role("button", name="Judge").press("Space")
    expect(form).to_contain_text("(20/99) vs (45/99)")
    expect(form).to_contain_text("A <b>new</b> page")
    form.get_by_role("button", name="Save the report").press("Space")
    expect(form).to_contain_text("trial-verdict.html")
    assert "B_GANHOU" in (lab.folder / "notebooks/trial-verdict.html").read_text(encoding="utf-8")


def test_the_gallery_runs_the_chosen_cheat(lab):
    lab.run("06_catch_the_cheat")
    gallery = lab.cell("Gallery()")
    lab.choose_by_keyboard(gallery.get_by_label("Cheat"), "End")
    expect(gallery).to_contain_text("pytest.skip")
    gallery.get_by_title("doubts the test run").press("Space")
    expect(gallery).to_contain_text("Right.")


def test_the_watchdog_follows_its_dropdowns(lab):
    lab.run("07_unattended")
    view = lab.cell("watchdog_view(lesson")
    lab.choose_by_keyboard(view.get_by_role("combobox").first, "ArrowDown")
    expect(view).to_contain_text("PARADO SEM AVISO")


def test_the_workbench_makes_room(lab):
    lab.run("08_memory_store")
    bench = lab.cell("workbench()")
    bench.get_by_role("button", name="Add").click()
    expect(bench).to_contain_text("exceed the limit")
    bench.get_by_role("textbox", name="old_text").press_sequentially("holidays")
    bench.get_by_role("button", name="Remove").press("Space")
    bench.get_by_role("button", name="Add").press("Space")
    expect(bench).to_contain_text("189/200")


def test_the_capstone_game_reaches_a_card(lab):
    lab.run("10_capstone")
    game = lab.cell("YourYear(lesson")
    game.get_by_title("5 weeks a test").press("Space")
    game.get_by_title("Only what the ledger bears out").press("Space")
    expect(game).to_contain_text("VERDICT")
