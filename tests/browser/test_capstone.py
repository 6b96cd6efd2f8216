from playwright.sync_api import expect


def test_the_game_takes_one_answer_for_a_double_click_and_resumes(lab):
    lab.run("10_capstone")
    game = lab.cell("YourYear(lesson")
    game.get_by_title("9 weeks a test").dblclick()
    expect(game).to_contain_text("What may the agent remember?")
    lab.pause()
    game.get_by_title("Only what the ledger bears out").press("Space")
    expect(game).to_contain_text("Week 9 of 52")
    lab.pause()
    game.get_by_title("Reject").dblclick()
    expect(game).to_contain_text("Week 18 of 52")
    lab.pause()
    lab.stop_kernels()
    lab.run("10_capstone")
    expect(lab.cell("YourYear(lesson")).to_contain_text("Week 18 of 52")
