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
    lab.command("docmanager:save")
    lab.stop_kernels()
    expect(lab.open("10_capstone")).to_contain_text("go on with your saved year")
    lab.run_all()
    expect(lab.cell("YourYear(lesson")).to_contain_text("Week 18 of 52")
