from playwright.sync_api import expect


def test_the_capstone_game_reaches_a_card(lab):
    lab.run("10_capstone")
    game = lab.cell("YourYear(lesson")
    game.get_by_title("5 weeks a test").press("Space")
    game.get_by_title("Only what the ledger bears out").press("Space")
    expect(game).to_contain_text("VERDICT")
