"""The report in a real browser."""

import shutil

import pytest

from eig.document import Match, Neighbour, Weighed
from eig.report import write_report
from tests.builders import marked


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    page, problems, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def opened(documents, **options):
        with path.open("w", encoding="utf-8") as file:
            write_report(documents, file, **options)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert problems == []


def story():
    first = marked("🔥 The [storm|s] [cut|c] power. Shops [closed|x].", [(1, 2), (2, 3)], id="first")
    first.links[0].score, first.links[1].score = 0.9, 0.4
    return [first, marked("A [gale|s] blew.", id="second")]


def test_graph_highlights_evidence_and_slider(show):
    page = show(story(), threshold=0.4)
    marks = page.locator("#documents mark")
    assert marks.all_inner_texts() == ["storm", "cut", "closed", "gale"]
    colours = marks.evaluate_all("marks => marks.map(mark => mark.style.background)")
    assert colours[0] == colours[3] != colours[1]
    assert (page.locator(".node").count(), page.locator(".edge").count()) == (3, 2)
    page.locator("#threshold").fill("0.5")
    assert page.locator(".edge").count() == 1
    box = page.locator(".edge .reach").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.locator("#details blockquote").all_inner_texts() == ["🔥 The storm cut power."]


def test_markup_in_a_text_stays_text(show):
    markup = "</script><script>document.title='ran'</script><img src=x><!-- {{ 1 + 1 }}"
    page = show([marked(f"{markup} [<b>one</b>] [two]", [(1, 2)], id=markup)])
    page.locator(".node").first.click()
    assert page.locator(".text").inner_text() == f"{markup} <b>one</b> two"
    assert (page.title(), page.locator("img").count(), page.locator("script").count()) == (
        "Causal graph",
        0,
        2,
    )


def test_gold_marks_missed_and_spurious_links(show):
    gold = [marked("🔥 The [storm] [cut] power. Shops [closed].", [(1, 2), (1, 3)], id="first"), story()[1]]
    page = show(story(), gold=gold)
    assert page.locator(".link").all_inner_texts() == [
        "storm → cut",
        "spurious: cut → closed",
        "missed: storm – closed",
    ]
    page.locator("#threshold").fill("0.95")
    assert page.locator(".link.missed").count() == 2


def test_explanations(show):
    documents, weighed = story(), Weighed(words="gale", before=[("Clouds gathered.", 0.8)], after=[])
    documents[0].links[0].attended = [Neighbour(layer=1, edge_type="E1", events=["e2", "e3"], weight=0.25)]
    documents[1].events[0].inference_match = Match(document="first", event="e1", score=0.7, own=weighed, other=weighed)
    page = show(documents)
    page.get_by_text("storm → cut", exact=True).click()
    assert "Layer 1, E1 edges\n0.25 cut + closed" in page.locator(".attention").inner_text()
    page.locator("#documents mark").first.click()
    page.locator(".inferences summary").click()
    assert "0.80 Clouds gathered." in page.locator(".inferences").inner_text()


def test_200_articles_get_an_index_and_a_search(show):
    cycle = [(1, 2), (2, 3), (3, 1)]
    page = show(
        [marked(f"Town{n % 20}x: [storm|s{n % 20}] [cut|c{n}] [closed|x{n}].", cycle, id=f"a{n}") for n in range(200)]
    )
    assert (
        page.locator("#stories .row").count(),
        page.locator("article").count(),
        page.locator(".edge").count(),
    ) == (20, 10, 20)
    page.locator("#more").click()
    assert page.locator(".edge").count() == 30
    page.locator("#search").fill("TOWN7x")
    assert (page.locator("#stories .row").count(), page.locator("#title").inner_text()) == (
        1,
        "Town7x: storm cut closed.",
    )


def test_no_documents(show):
    assert show([]).locator("#title").inner_text() == "No documents"
