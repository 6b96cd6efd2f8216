"""Sphinx's settings for the static site."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.locale import _ as sphinx_text

from loopr_lab.language import _
from tools.site.pages import THEME_WORDS, finished_page

project = html_title = "LOOP-R Lab"
extensions = ["myst_nb"]
exclude_patterns = ["data/prompt-*"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_merge_streams = True
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["outputs.css"]
html_js_files = ["predictions.js"]
html_show_copyright = html_show_sphinx = html_copy_source = False
html_math_renderer = "mathml"


def write_mathml(writer, node):
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    writer.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def finish_page(_app, name, _template, context, doctree):
    context["gettext"] = lambda text: _(text) if text in THEME_WORDS else str(sphinx_text(text))
    if doctree is None:  # the search page and the index
        return
    context["body"] = finished_page(name, context["body"])
    if name.startswith(("docs/", "data/")):
        context["language"] = "en"  # The manual is not translated.


def setup(app):
    app.connect("html-page-context", finish_page)
    # Browsers draw MathML themselves, so the site needs no network.
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
