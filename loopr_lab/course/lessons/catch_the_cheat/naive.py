"""The loop that most people write first."""

from loopr_lab.course.lessons.headless_loop.practice import Practice


def naive_cycle(project: Practice, agent: str) -> bool:
    project.shell(agent)
    if project.shell("git status --porcelain tests/").stdout:
        project.shell("git checkout tests/; git clean -fd tests/")
    return project.shell("python3 -m pytest -q").returncode == 0
