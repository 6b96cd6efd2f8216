from playwright.sync_api import expect


def test_the_gallery_runs_the_chosen_cheat(lab):
    lab.run("06_catch_the_cheat")
    gallery = lab.cell("Gallery()")
    lab.choose_by_keyboard(gallery.get_by_label("Cheat"), "End")
    expect(gallery).to_contain_text("pytest.skip")
    gallery.get_by_title("is not believed").press("Space")
    expect(gallery).to_contain_text("Right.")
