from playwright.sync_api import expect


def test_the_watchdog_follows_its_dropdowns(lab):
    lab.run("07_unattended")
    view = lab.cell("watchdog_view()")
    lab.choose_by_keyboard(view.get_by_role("combobox").first, "ArrowDown")
    expect(view).to_contain_text("PARADO SEM AVISO")
