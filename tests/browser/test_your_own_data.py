from playwright.sync_api import expect


def test_the_form_judges_an_upload_and_saves_a_report(lab, tmp_path):
    upload = tmp_path / "trial.csv"
    rows = [f"{arm};{int(n < wins)}" for arm, wins in (("old", 20), ("new", 45)) for n in range(99)]
    upload.write_text("\n".join(["group;paid", *rows]))
    lab.run("04_your_own_data")
    form = lab.cell('Form("')
    with lab.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload").click()
    chooser.value.set_files(upload)
    for label, choice in {
        "A, in use": "old",
        "B, the candidate": "new",
        "Test metric": "paid",
    }.items():
        form.get_by_label(label).select_option(label=choice)
    form.get_by_label("Hypothesis").fill("A <b>new</b> page")
    form.get_by_label("Minimum N").fill("90")
    form.get_by_role("button", name="Judge").press("Space")
    expect(form).to_contain_text("(20/99) vs (45/99)")
    expect(form).to_contain_text("A <b>new</b> page")
    form.get_by_role("button", name="Save the report").press("Space")
    expect(form).to_contain_text("trial-verdict.html")
    assert "B_GANHOU" in (lab.folder / "notebooks/trial-verdict.html").read_text(encoding="utf-8")
