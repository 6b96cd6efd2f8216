from playwright.sync_api import expect


def test_the_conversation_ends_and_restarts(lab):
    lab.run("02_promote_and_roll_back")
    talk = lab.cell("conversation_view(conversation_with_marta")
    talk.get_by_title("We agreed on 212").click()
    expect(talk).to_contain_text("AMOSTRA_INSUFICIENTE")
    talk.get_by_title("You may stop").press("Space")
    talk.get_by_title("It is five lines").click()
    expect(talk).to_contain_text("PROMOTED")
    expect(talk).to_contain_text("A good ending")
    talk.get_by_role("button", name="Start again").click()
    expect(talk).not_to_contain_text("PROMOTED")
