from playwright.sync_api import expect


def test_the_workbench_makes_room(lab):
    lab.run("08_memory_store")
    bench = lab.cell("workbench()")
    bench.get_by_role("button", name="Add").click()
    expect(bench).to_contain_text("exceed the limit")
    bench.get_by_role("textbox", name="old_text").press_sequentially("holidays")
    bench.get_by_role("button", name="Remove").press("Space")
    bench.get_by_role("button", name="Add").press("Space")
    expect(bench).to_contain_text("189/200")
