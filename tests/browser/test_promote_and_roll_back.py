from playwright.sync_api import expect


def test_the_conversation_takes_one_answer_for_a_double_click_and_keeps_the_focus(lab):
    lab.run("02_promote_and_roll_back")
    talk = lab.cell("talk_to_marta(lesson")
    talk.get_by_title("We agreed on 212").dblclick()
    expect(talk).to_contain_text("Too early to say")
    lab.pause()
    expect(talk.get_by_text("You:")).to_have_count(1)
    talk.get_by_title("You may stop").press("Space")
    lab.pause()
    talk.get_by_title("It is five lines").click()
    expect(talk).to_contain_text("A good ending")
    lab.pause()
    lab.page.keyboard.press("Space")  # on "Start again"
    expect(talk).not_to_contain_text("PROMOTED")
