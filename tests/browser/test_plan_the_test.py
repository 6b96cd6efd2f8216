from playwright.sync_api import expect

from loopr_lab.course.kit.content import load_content
from loopr_lab.course.kit.notebooks import answered

LESSON = "03_plan_the_test"


def test_typed_rates_give_the_published_minimum(lab):
    lab.run(LESSON)
    explorer = lab.cell("sample_size()")
    lab.type_number(explorer, "Target", "30")
    for baseline, needed in (("18%", 198), ("18,36%", 212)):
        lab.type_number(explorer, "Baseline", baseline)
        expect(explorer).to_contain_text(f"The minimum N is {needed}.")


def test_the_plan_outlives_the_kernel_and_its_link_opens_it(lab):
    lab.open(LESSON)
    solution = load_content(LESSON).exercises["commit_your_plan"].solution
    code = answered('lesson.check("commit_your_plan", project)', solution)
    lab.cell("commit_your_plan").locator(".cm-content").fill(code)
    lab.run_all()
    expect(lab.cell("commit_your_plan")).to_contain_text("Your plan came first")
    lab.stop_kernels()
    lab.cell("lesson.link(").get_by_role("link").click()
    page = lab.page.locator(".jp-FileEditor, .jp-MarkdownViewer")
    expect(page).to_contain_text("Offering two appointment times")
    assert (lab.folder / "notebooks/my-work/plan/hipotese.md").exists()
