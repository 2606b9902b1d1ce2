import shutil
from html.parser import HTMLParser

import pytest
from support import SENTENCE

import lmseg

HOSTILE = '<script>alert(1)</script> "& <b>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


def check(html, *texts):
    page = Page(html)
    assert not page.elements & {"script", "b", "link", "src", "href"}
    assert all(text in page.text for text in texts)


def test_text_stays_text_in_explanations(run, analyzer, tmp_path):
    printed = run("explain", HOSTILE + "\x1b", "--html", "page.html").stdout
    assert "\x1b" not in printed
    assert all(scorer in printed for scorer in ("trigram", "window", "rnnlm"))
    check((tmp_path / "page.html").read_text("utf-8"), HOSTILE)
    custom = analyzer.with_words(["<script>", '"&'])
    check(custom.analyze(HOSTILE)._repr_html_(), "<script>", '"&')
    check(custom.lattice(HOSTILE)._repr_html_(), "<script>", '"&')
    check(lmseg.Lattice.from_edges(HOSTILE, [(0, 8, "<b>")])._repr_html_(), "<script>", "<b>")


def test_text_stays_text_in_reports(run, toy_file, tmp_path):
    run("train", toy_file, "-o", "toy.lmseg", "--systems", "kn")
    (tmp_path / "a&amp;b").write_text('<script>/<b> "&/PRN\n', "utf-8")
    run("report", "a&amp;b", "-m", "toy.lmseg", "--html", "page.html")
    check((tmp_path / "page.html").read_text("utf-8"), "a&amp;b", "<script>/<b>", '"&/PRN')


def test_the_lattice_in_a_browser(run, analyzer, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    run("explain", SENTENCE, "--html", "page.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "page.html").as_uri())
        winners = page.locator(".best")
        assert winners.locator("[lang=my]").all_inner_texts() == analyzer.analyze(SENTENCE).words
        assert len({winner.bounding_box()["y"] for winner in winners.all()}) == 1
        assert page.locator(".rival").count() > 0
        assert not winners.first.locator(".tip").is_visible()
        winners.first.hover()
        assert winners.first.locator(".tip").is_visible()
        assert "probability" in winners.first.locator(".tip").inner_text()
