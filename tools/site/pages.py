"""What a page gains over its notebook, so that a reader needs no kernel."""

import posixpath
from html import escape

from bs4 import BeautifulSoup, Tag
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from loopr_lab.course.kit.content import Exercise, load_content
from loopr_lab.course.kit.lesson import WORK
from loopr_lab.course.kit.markup import callout
from loopr_lab.course.kit.notebooks import CHECK_CALL
from loopr_lab.language import N_, _, current_language

# Cells that do nothing but show the lesson's own content.
SHOWING = ("lesson.predict(", "lesson.quiz(", "lesson.diagram(")
# The theme has no Portuguese of its own for these.
THEME_WORDS = (
    N_("Skip to content"),
    N_("On this page"),
    N_("Back to top"),
    N_("Home"),
    N_("Previous"),
    N_("Next"),
    N_("Made with "),
)


def finished_page(name: str, body: str) -> str:
    page = _parsed(body)
    folder, stem = posixpath.split(name)
    if folder == "notebooks":
        _finish_lesson(page, stem)
    for table in page.select(".cell_output table"):
        table.wrap(page.new_tag("div", attrs={"class": "table-scroll", "tabindex": "0"}))
    return _language_switch(name) + str(page)


def _finish_lesson(page: BeautifulSoup, lesson: str) -> None:
    """Outputs are folded from each prediction to the next. predictions.js opens them on a pick."""
    for link in page.select(f'a[href^="{WORK}/"]'):
        link.unwrap()  # These files exist only in a learner's copy.
    exercises = load_content(lesson).exercises
    after_a_prediction = False
    for cell in page.select("div.cell:has(.cell_output)"):
        source, output = cell.select_one(".cell_input"), cell.select_one(".cell_output")
        code = source.get_text().strip()
        asks_the_reader = "lesson.quiz(" in code or output.select_one("details details")
        if check := CHECK_CALL.search(code):
            output.replace_with(_help_with(exercises[check[1]]))
        elif "lesson.predict(" in code or "tag_prediction" in cell["class"]:
            output["class"].append("prediction")
            after_a_prediction = True
        elif after_a_prediction and not asks_the_reader:
            folded = _folded("result", _("Show the output"), "")
            output.replace_with(folded)
            folded.append(output)
        if code.startswith(SHOWING) and "\n" not in code:
            source.decompose()


def _help_with(exercise: Exercise) -> Tag:
    solution = highlight(exercise.solution, PythonLexer(), HtmlFormatter())
    holder = _parsed('<div class="exercise-help"></div>').div
    holder.append(_folded("hint", _("Show a hint"), callout("warn", "", exercise.hint)))
    holder.append(_folded("solution", _("Show a solution"), solution))
    return holder


def _folded(kind: str, summary: str, html: str) -> Tag:
    return _parsed(f'<details class="{kind}"><summary>{summary}</summary>{html}</details>').details


def _language_switch(name: str) -> str:
    """Each language's name is in that language, for the reader who needs the switch."""
    root = "../" * name.count("/")
    if current_language() == "en":
        other, code, label = f"{root}pt/{name}.html", "pt-BR", "Português"
    else:
        other, code, label = f"{root}../{name}.html", "en", "English"
    link = f'<a href="{escape(other)}" hreflang="{code}" lang="{code}">{label}</a>'
    return f'<p class="language-switch">{link}</p>'


def _parsed(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")
