from playwright.sync_api import expect


def test_typed_rates_give_the_published_minimum(lab):
    lab.run("03_plan_the_test")
    explorer = lab.cell("sample_size()")
    lab.type_number(explorer, "Target", "30")
    for baseline, needed in (("18%", 198), ("18,36%", 212)):
        lab.type_number(explorer, "Baseline", baseline)
        expect(explorer).to_contain_text(f"The minimum N is {needed}.")
