"""The course's pages, as a reader meets them and as a teacher edits them."""

import re
import runpy
import shutil

import pytest

from demos import pages
from demos.cli import main
from demos.course import LESSONS
from demos.prose import LESSON_FOLDER, TERM, lesson_prose
from demos.report import Report

PHONE = (390, 664)
# With every fold open: how far the page, its tables and its code overflow, and the least size of
# any picture's text, in px.
MEASURE = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const shown = (selector) => all(selector).filter((element) => element.checkVisibility());
  all("details").forEach((fold) => (fold.open = true));
  const boxes = [document.documentElement, ...all("div:has(> table), pre, .formulas")];
  const plots = shown(".panels svg").map((s) => s.getScreenCTM().a * 200 * 10 / 72);
  const graphs = shown(".scrolls img").map((i) => 18 * i.width / i.getAttribute("width"));
  const overflow = Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
  return [overflow, Math.min(18, ...plots, ...graphs)];
}"""


@pytest.fixture
def words(monkeypatch):
    """The words of each picture, walkthrough, table and formula, by its lesson and its name."""
    found, save, write_lesson = {}, Report.save, pages.write_lesson

    def saving(report, thing, name, *options, **more):
        found[report.name, name] = getattr(thing, "source", None) or str(thing)
        return save(report, thing, name, *options, **more)

    def writing(report, titles):
        for name, text in report.exhibits.items():
            found.setdefault((report.name, name), text)
        write_lesson(report, titles)

    monkeypatch.setattr(pages, "write_lesson", writing)
    monkeypatch.setattr(Report, "save", saving)
    return found


def used_too_early(lessons, words):
    """Each term of the glossary that a reader meets before the paragraph that has it in bold."""
    early = {}
    for term in TERM.findall((LESSON_FOLDER / "glossary.md").read_text("utf-8")):
        spelt = re.escape(term.strip("`"))
        is_word = term.isascii() and term != "@"
        use = re.compile(
            rf"\b{spelt}(e?[sd])?\b" if is_word else spelt,
            0 if "`" in term or not is_word else re.I,
        )
        for name in lessons:
            prose = lesson_prose(name)
            end = prose.explanation(term)
            for block in prose.blocks[:end]:
                shown = [words.get((name, file), "") for file in re.findall(r"\]\((.+?)\)", block)]
                text = re.sub(
                    r"(?s)<.*?>|\]\(.*?\)|{.*?}|^#.*|digraph.*?n0", "", " ".join([block, *shown])
                )
                if use.search(" ".join(text.split())):
                    early.setdefault(term, f"{name}: {block[:60]}")
            if end is not None:
                break
    return early


def test_a_term_that_is_used_too_early_is_found():
    assert {"ᵀ", "bias", "`MLP`"} <= set(used_too_early(["layers", *LESSONS], {}))
    assert "⊙" in used_too_early(LESSONS, {("neuron", "graph.png"): "a ⊙ b"})


def links(page):
    return set(re.findall(r'(?:href|src)="(?!data:)([^#"]+)"', page.read_text("utf-8")))


def test_the_whole_course_reads_on_a_phone_from_first_page_to_last(tmp_path, words, visit):
    """It is one test, so that the course is built only once."""
    course = tmp_path / "course"
    assert main(["demo", "all", "-o", str(course)]) == 0
    assert "w⁽¹⁾₁₂" in words["xor", "graph.svg"] and "ŷ" in words["layers", "step.html"]
    assert used_too_early(["index", *LESSONS], words) == {}
    linked = set().union(*(links(course / f"{name}.html") for name in ["index", *LESSONS]))
    assert linked == {path.name for path in course.iterdir()}

    page = visit(course / "index.html", size=PHONE)
    assert page.evaluate(MEASURE)[0] == 0
    page.click(".lessons a")
    before = "index"
    for name in LESSONS:
        page.wait_for_url(f"**/{name}.html")
        assert "reversed(order)" not in page.inner_text("main")  # the engine's answer is folded
        overflow, smallest_text = page.evaluate(MEASURE)
        assert overflow == 0 and round(smallest_text, 1) >= 11, name
        assert page.inner_text("h1").endswith("?")
        ending = page.locator("h2").all_inner_texts()[-3:]
        assert ending == ["The Python behind it", "Try it", "Check yourself"]
        assert page.locator("label.right").count() == 1
        assert page.get_attribute("[rel=prev]", "href") == f"{before}.html"
        before = name
        page.dispatch_event("[rel=next]", "click")
    page.wait_for_url("**/index.html")

    page = visit(course / "derivative.html", size=PHONE)
    assert page.locator(".reply:visible").count() == 0
    for answer, verdict in [("It raises w", "Not quite."), ("It lowers w", "Right.")]:
        page.get_by_text(answer).click()
        assert page.locator(".reply:visible").inner_text().startswith(verdict)
    page.get_by_text("rate = 0.25").click()
    assert page.locator("details .printed:visible").inner_text().split() == ["5.0", "1.0"] * 2
    page.locator(".slider input").press("End")
    left, width, whole = page.locator(".slider svg").evaluate(
        "s => [s.viewBox.baseVal.x, s.viewBox.baseVal.width, s.firstChild.width.baseVal.value]"
    )
    assert left > 0 and left + width == whole

    page = visit(course / "glossary.html", size=PHONE)
    assert page.evaluate(MEASURE)[0] == 0
    page.get_by_role("link", name="fork", exact=True).click()
    page.wait_for_url("**/chain-rule.html")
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


def test_the_readers_own_engine_learns_xor(tmp_path, monkeypatch, capsys):
    assert main(["demo", "own-engine", "-o", str(tmp_path)]) == 0
    shutil.copy(tmp_path / "own-engine-stage4.py", tmp_path / "my_engine.py")
    monkeypatch.syspath_prepend(tmp_path)
    capsys.readouterr()
    code = lesson_prose("own-engine").code("python")[-1]
    exec(code.replace("autograd_core", "my_engine"), {})
    outputs = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert outputs == pytest.approx([0, 1, 1, 0], abs=0.05)


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Runs a teacher's copy of a lesson, with one change to its prose."""
    monkeypatch.chdir(tmp_path)

    def run(old, new):
        prose = (path := lesson_prose("chain-rule").path).read_text("utf-8")
        (tmp_path / "mine.md").write_text(prose.replace(old, new), "utf-8-sig")  # as Notepad
        runpy.run_path(shutil.copy(path.with_suffix(".py"), "mine.py"), run_name="__main__")

    return run


def test_a_teacher_can_change_the_prose(edited, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        edited("Any formula", "Class 9, {{b}} < {total:.1f}! Any formula")
    assert "Class 9, {b} &lt; 5.0!" in (tmp_path / "out/chain-rule.html").read_text("utf-8")


def test_a_question_needs_no_blank_line_and_no_reasons(edited, tmp_path):
    with pytest.raises(SystemExit, match=r"^0$"):
        edited("## Try it", "Two and two?\n- [x] Four\n- [ ] Five | Count again.")
    page = (tmp_path / "out/chain-rule.html").read_text("utf-8")
    assert re.search(r'(?s)Two and two.*"right".*?>Four</span>.*?"wrong".*?>Five</span>', page)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{total}", "{totl}", "'totl'.*gives .*total"),
        ("(fork.png)", "(frok.png)", "frok.png, but .*fork.png"),
        ("> [fork] ", "", r"lacks .*\[fork\]"),
        ("## Try it", "> [mine] Trust me.", "no script checks"),
        ("# How does", "How does", "title"),
        ("`Value(2)`", "`Value(7)`", "must be in its Python once"),
        ("## Try it", "<details><summary>More</summary>", "must end each"),
    ],
)
def test_a_slip_in_the_prose_is_named(edited, old, new, message):
    with pytest.raises(SystemExit, match=f"mine.md .*{message}"):
        edited(old, new)
