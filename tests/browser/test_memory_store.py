from playwright.sync_api import expect


def test_the_workbench_makes_room_and_takes_a_double_click_once(lab):
    lab.run("08_memory_store")
    bench = lab.cell("workbench(notes")
    bench.get_by_role("button", name="Add").click()
    expect(bench).to_contain_text("exceed the limit")
    bench.get_by_role("textbox", name="old_text").press_sequentially("holidays")
    bench.get_by_role("button", name="Remove").dblclick()
    expect(bench).to_contain_text("141/186")
    lab.pause()
    expect(bench).to_contain_text("✓ Ok.")
    bench.get_by_role("button", name="Add").press("Space")
    expect(bench).to_contain_text("179/186")
