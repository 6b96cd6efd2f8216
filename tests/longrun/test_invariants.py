"""Whatever an agent does to files, the result is the frozen project plus its permitted changes."""

import random

import pytest

FILES = {
    ".gitignore": "*.tmp\n",
    "old.tmp": "ignored",
    **dict.fromkeys(("src/a", "src/d/a", "src/frozen/a", "lib/a"), "first"),
}
PATHS = (
    *("src", "src/a", "src/b", "src/d", "src/d/a", "src/a/a", "src/frozen", "src/frozen/a"),
    *("lib", "lib/a", "lib/b", "tests", "old.tmp", "src/new.tmp", ".gitignore", "longrun"),
)
ACTIONS = (
    "rm -rf {0}",
    "rm -rf {0}; mkdir -p {0}",
    "rm -rf {0}; mkdir -p $(dirname {0}); echo {2} > {0}",
    "rm -rf {0}; ln -s {1} {0}",
    "echo {2} >> {0}",
    "chmod +x {0}",
    "mv {0} {1}",
    "git add -A; git commit -qm {2}",
)


def contents(root):
    paths = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    named = {str(path.relative_to(root)): path for path in paths}
    return {
        name: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.read_text())
        for name, path in named.items()
        if not name.startswith((".git/", "longrun/"))
    }


def frozen_part(files):
    return {
        name: content
        for name, content in files.items()
        if not name.startswith(("src/", "words.py")) or name.startswith("src/frozen/")
    }


@pytest.mark.parametrize("seed", range(15))
def test_a_checkpoint_holds_the_frozen_files_and_the_person_keeps_everything(make_quick, seed):
    draw = random.Random(seed)
    steps = [draw.choice(ACTIONS).format(*draw.sample(PATHS, 2), n) for n in range(8)]
    project = make_quick(FILES, PERMITIDOS="src words.py", PROTEGIDOS="tests src/frozen")
    before, everything = contents(project.project), project.everything()
    assert project.run("\n".join(steps)).exit_code == 1
    assert project.everything() == everything
    assert project.run("echo split > words.py").exit_code == 0
    after = contents(project.project)
    assert frozen_part(after).items() >= frozen_part(before).items()
    assert all("/tests/" in name for name in frozen_part(after).keys() - before.keys())
    assert after == contents(project.clone()) | {"old.tmp": before["old.tmp"]}
