from playwright.sync_api import expect


def test_the_form_judges_a_large_upload_and_links_its_report(lab, tmp_path):
    upload, note = tmp_path / "trial.csv", "x" * 7000
    rows = [
        f"{arm};{int(n < wins)};{int(n < refunds)};{note}"
        for arm, wins, refunds in (("old", 200, 5), ("new", 300, 200))
        for n in range(1000)
    ]
    upload.write_text("\n".join(["group;paid;refund;note", *rows]))
    assert upload.stat().st_size > 14_000_000
    lab.run("04_your_own_data")
    form = lab.cell("Form(lesson")
    form.get_by_role("button", name="Judge").click()
    expect(form).to_contain_text("B wins")

    with lab.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload").click()
    chooser.value.set_files(upload)
    expect(form).not_to_contain_text("B wins")
    expect(form.get_by_label("Minimum N")).to_have_value("")
    picks = {"A, in use": "old", "B, the candidate": "new", "Metric": "paid", "Guardrail": "refund"}
    for label, choice in picks.items():
        form.get_by_label(label, exact=True).select_option(label=choice)
    typed = {"Hypothesis": "A <b>new</b> page", "Minimum N": "1,000", "Tolerance": "1%"}
    for label, text in typed.items():
        form.get_by_label(label).fill(text)
    form.get_by_role("button", name="Judge").dblclick()
    expect(form).to_contain_text("B failed a guardrail")
    expect(form).to_contain_text("A <b>new</b> page")

    form.get_by_role("button", name="Save the report").dblclick()
    form.get_by_role("link", name="trial-verdict.html").click()
    expect(lab.page.get_by_role("tab", name="trial-verdict.html")).to_be_visible()
    saved = lab.folder / "notebooks/my-work/own-data"
    assert sorted(path.name for path in saved.iterdir()) == ["trial-verdict.html", "trial.csv"]
    assert (saved / "trial.csv").read_bytes() == upload.read_bytes()
