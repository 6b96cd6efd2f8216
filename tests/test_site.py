"""The static site: its links, both languages, and what a reader can do without a kernel."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from loopr_lab.course.kit.content import lesson_names, load_content
from loopr_lab.language import speaking
from tests.browser.lab import BROWSER, OFFLINE
from tools.build_site import build_site

EDITIONS = [("en", ""), ("pt", "pt/")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert build_site(folder) == 0
    return folder


@pytest.fixture(scope="module")
def phone():
    if BROWSER is None:
        pytest.skip("no browser: install chromium, or name one in LOOPR_BROWSER")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)
        yield browser.new_page(viewport={"width": 360, "height": 740})


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_no_link_or_widget_is_dead_and_nothing_needs_the_network(site):
    for path in site.rglob("*.html"):
        html = path.read_text("utf-8")
        urls = map(urlsplit, re.findall(r'<[^<>]* (?:href|src)="([^"]*)"', html))
        local = {unquote(url.path) for url in urls if not url.scheme and url.path}
        assert not [target for target in local if not (path.parent / target).exists()], path
        for image in re.findall(r"<img [^>]*>", html):
            assert len(BeautifulSoup(image, "html.parser").img["alt"].split()) > 3, path
        assert "widget-view" not in html
        assert not re.search(r'src="https?:', html)


@pytest.mark.parametrize(("language", "prefix"), EDITIONS)
def test_every_question_hint_and_solution_opens_and_no_output_spoils(site, language, prefix):
    for name in lesson_names():
        page = read(site / f"{prefix}notebooks/{name}.html")
        with speaking(language):
            content = load_content(name)
        assert content.title in page.h1.text
        opened = {(each.summary.text, each.text) for each in page.select("article details")}
        for question in [*content.predictions.values(), *content.quiz.values()]:
            for option in question.options:
                say, why = option.say.replace("`", ""), option.why.replace("`", "")
                assert any(say == summary and why in text for summary, text in opened), say
        for exercise in content.exercises.values():
            for wanted in (exercise.hint.replace("`", ""), exercise.solution.strip()):
                assert any(wanted in text for _summary, text in opened), wanted
        for prediction in page.select(".prediction"):
            for picture in prediction.find_all_next("img"):
                assert picture.find_parent("details", open=False), name


@pytest.mark.parametrize("pages", ["index.html", "notebooks/*", "pt/notebooks/*", "docs/*"])
def test_every_page_fits_a_phone(site, phone, pages):
    for path in sorted(site.glob(pages)):
        phone.goto(path.as_uri())
        phone.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        too_wide = phone.evaluate("""() => [...document.querySelectorAll('article table')]
            .filter(table => table.parentElement.getBoundingClientRect().right > innerWidth
                || getComputedStyle(table.parentElement).overflowX !== 'auto').length""")
        assert not too_wide, path
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_pick_explains_itself_and_shows_only_its_own_answer(site, phone):
    phone.goto((site / "notebooks/08_memory_store.html").as_uri())
    first, second = (phone.locator(".prediction").nth(n) for n in (0, 1))
    answer = phone.locator("details.result .cell_output").first
    later_answer = phone.locator("details.result .cell_output", has_text="Parking is free").first
    expect(answer).to_be_hidden()
    first.get_by_text("because it does not fit").click()
    expect(first.get_by_text("Would that file be any longer?")).to_be_visible()
    expect(answer).to_be_visible()
    expect(later_answer).to_be_hidden()
    second.locator("summary").first.press("Enter")
    expect(later_answer).to_be_visible()


def test_a_hint_opens_without_its_solution(site, phone):
    phone.goto((site / "notebooks/08_memory_store.html").as_uri())
    phone.get_by_text("Show a hint").first.click()
    expect(phone.get_by_text("Make the list as it would be")).to_be_visible()
    expect(phone.locator("details.solution pre").first).to_be_hidden()


def test_martas_branches_can_be_walked(site, phone):
    phone.goto((site / "notebooks/02_promote_and_roll_back.html").as_uri())
    turn = phone.locator(".cell", has_text="Marta").filter(has=phone.locator("details details"))
    turn = turn.filter(has=phone.locator("details details details")).first
    steps = 0
    while (choice := turn.locator("details").first).count():
        choice.locator("summary").first.click()
        expect(choice).to_have_attribute("open", "")
        turn, steps = choice, steps + 1
    assert steps >= 3


def test_the_switch_keeps_the_page(site, phone):
    english = (site / "notebooks/08_memory_store.html").as_uri()
    phone.goto(english)
    phone.get_by_role("link", name="Português").click()
    expect(phone.locator("h1")).to_contain_text("A memória")
    expect(phone.locator(".next-page")).to_contain_text("Próxima")
    expect(phone.locator("html")).to_have_attribute("lang", "pt-BR")
    phone.get_by_role("link", name="English").click()
    expect(phone).to_have_url(english)
