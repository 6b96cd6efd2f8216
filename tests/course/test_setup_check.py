from loopr_lab.course.install import MATERIAL
from loopr_lab.course.kit.progress import progress_path
from loopr_lab.course.lessons.start_here.setup_check import check_setup


def test_a_working_setup_passes(monkeypatch):
    monkeypatch.chdir(MATERIAL / "notebooks")
    assert check_setup().text.startswith("✓ All set")


def test_each_missing_thing_comes_with_its_remedy(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("importlib.metadata.requires", lambda _: ["pandas>=2", "absent-one>=1"])
    progress_path().write_text("damaged")
    report = check_setup().text
    for remedy in ("apt install git", "Missing: absent-one.", "side by side", "--reset"):
        assert remedy in report
