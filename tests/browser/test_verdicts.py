from playwright.sync_api import expect

from tests.browser.lab import option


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
