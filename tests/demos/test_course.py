"""The course's pages, as a reader meets them and as a teacher edits them."""

import re
import runpy
import shutil

import pytest

from demos.cli import main
from demos.course import LESSONS
from demos.prose import LESSON_FOLDER

PHONE = (390, 664)
# How far the page and its tables overflow, and the least size of any picture's text, in px.
MEASURE = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const boxes = [document.documentElement, ...all("div:has(> table)")];
  const plots = all(".panels svg").map((s) => s.getScreenCTM().a * 200 * 10 / 72);
  const graphs = all(".scrolls img").map((i) => 18 * i.width / i.getAttribute("width"));
  const overflow = Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
  return [overflow, Math.min(18, ...plots, ...graphs)];
}"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert main(["demo", "all", "-o", str(folder)]) == 0
    return folder


def links(page):
    return set(re.findall(r'(?:href|src)="(?!data:)([^#"]+)"', page.read_text("utf-8")))


def test_the_whole_course_reads_on_a_phone_from_first_page_to_last(course, visit):
    """It is one test, so that parallel workers do not each build the course."""
    linked = set().union(*(links(course / f"{name}.html") for name in ["index", *LESSONS]))
    assert linked == {path.name for path in course.iterdir()}

    page = visit(course / "index.html", size=PHONE)
    assert page.evaluate(MEASURE)[0] == 0
    page.click(".lessons a")
    before = "index"
    for name in LESSONS:
        page.wait_for_url(f"**/{name}.html")
        overflow, smallest_text = page.evaluate(MEASURE)
        assert overflow == 0 and smallest_text >= 11, name
        assert page.inner_text("h1").endswith("?")
        ending = page.locator("h2").all_inner_texts()[-3:]
        assert ending == ["Try it", "Check yourself", "The Python behind it"]
        assert page.locator("label.right").count() == 1
        assert page.get_attribute("[rel=prev]", "href") == f"{before}.html"
        before = name
        page.dispatch_event("[rel=next]", "click")
    page.wait_for_url("**/index.html")

    page = visit(course / "derivative.html", size=PHONE)
    assert page.locator(".reply:visible").count() == 0
    for answer, verdict in [("It raises w", "Not quite."), ("It lowers w", "Yes.")]:
        page.get_by_text(answer).click()
        assert page.locator(".reply:visible").inner_text().startswith(verdict)
    page.locator("iframe").scroll_into_view_if_needed()
    player = page.frame_locator("iframe")
    player.locator("#next").click()
    assert "step 2" in player.locator("#link").inner_text()


def test_the_lessons_are_listed_in_order(capsys):
    assert main(["demo"]) == 0
    listed = capsys.readouterr().out.split("\n\n")[0]
    assert [line.split()[0] for line in listed.splitlines()] == list(LESSONS)


def test_a_lesson_alone_has_its_own_numbers_and_no_dead_link(tmp_path, capsys):
    sums = set()
    for seed in "01":
        assert main(["demo", "neuron", "--seed", seed, "-o", str(tmp_path)]) == 0
        [printed] = re.findall(r"(?<=to get z = )\S+", capsys.readouterr().out)
        assert f"to get z\u00a0=\u00a0{printed}" in (tmp_path / "neuron.html").read_text("utf-8")
        sums.add(printed)
    assert len(sums) == 2
    assert all((tmp_path / link).exists() for link in links(tmp_path / "neuron.html"))


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Runs a teacher's copy of a lesson, with one change to its prose."""
    monkeypatch.chdir(tmp_path)

    def run(old, new):
        prose = (LESSON_FOLDER / "chain_rule.md").read_text("utf-8")
        (tmp_path / "mine.md").write_text(prose.replace(old, new), "utf-8")
        runpy.run_path(shutil.copy(LESSON_FOLDER / "chain_rule.py", "mine.py"), run_name="__main__")

    return run


def test_a_teacher_can_change_the_prose(edited, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        edited("Any formula", "Class 9, {{b}} < {total:.1f}! Any formula")
    assert "Class 9, {b} &lt; 5.0!" in (tmp_path / "out/chain-rule.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{total}", "{totl}", "'totl'.*gives .*total"),
        ("(fork.png)", "(frok.png)", "frok.png, but .*fork.png"),
        ("> [fork] ", "", r"lacks .*\[fork\]"),
        ("## Try it", "> [mine] Trust me.", "no script checks"),
        ("# How does", "How does", "title"),
    ],
)
def test_a_slip_in_the_prose_is_named(edited, old, new, message):
    with pytest.raises(ValueError, match=f"mine.md .*{message}"):
        edited(old, new)
