"""The site has no dead link or widget."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from loopr_lab.course.kit.content import lesson_names
from tools.build_site import build_site


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.targets, self.images = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.targets += [value for name, value in attrs if name in ("href", "src")]
        if tag == "img":
            self.images.append(dict(attrs))


def test_the_site(tmp_path):
    assert build_site(tmp_path) == 0
    for page in tmp_path.rglob("*.html"):
        html = page.read_text("utf-8")
        links = Links(html)
        local = [url.path for url in map(urlsplit, links.targets) if not url.scheme and url.path]
        assert not [path for path in local if not (page.parent / unquote(path)).exists()], page
        assert all(len(image["alt"]) > 20 and " " in image["alt"] for image in links.images), page
        assert "widget-view" not in html
        assert not re.search(r'src="https?:', html)
    for name in lesson_names():
        assert "Question 1." in (tmp_path / f"notebooks/{name}.html").read_text("utf-8")
