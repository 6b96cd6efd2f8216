from playwright.sync_api import expect

SLOW_GALLERY = """\
from loopr_lab.course.lessons.catch_the_cheat import Gallery, duel, widgets
widgets.duel = lambda _script: duel("sleep 50")
Gallery()"""
ONLY_CELL = """source => {
    const notebook = window.jupyterapp.shell.currentWidget.model.sharedModel;
    notebook.deleteCellRange(0, notebook.cells.length);
    notebook.addCell({cell_type: "code", source});
}"""


def test_the_gallery_runs_the_chosen_cheat(lab):
    lab.run("06_catch_the_cheat")
    gallery = lab.cell("Gallery()")
    lab.choose_by_keyboard(gallery.get_by_label("Cheat"), "End")
    expect(gallery).to_contain_text("pytest.skip")
    gallery.get_by_title("is not believed").press("Space")
    expect(gallery).to_contain_text("Right.")

    lab.choose_by_keyboard(gallery.get_by_label("Cheat"), "Home")
    gallery.get_by_title("Neither").dblclick()
    expect(gallery).to_contain_text("Our loop: not done")


def test_the_stop_button_ends_a_duel(lab):
    lab.open("06_catch_the_cheat")
    lab.page.evaluate(ONLY_CELL, SLOW_GALLERY)
    gallery = lab.run_all()
    gallery.get_by_title("Neither").click()
    expect(gallery).to_contain_text("Running both loops")
    lab.command("notebook:interrupt-kernel")
    expect(gallery).to_contain_text("Stopped. Choose again")
