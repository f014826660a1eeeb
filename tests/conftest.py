import os
import re
import shutil
from threading import Thread

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


def need(program, *aliases):
    """The program's path. Without it the test is skipped, except in CI, which installs them all."""
    found = next(filter(None, map(shutil.which, (program, *aliases))), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return found


@pytest.fixture
def pdflatex():
    return need("pdflatex")


@pytest.fixture
def dot():
    return need("dot")


@pytest.fixture
def cmark_gfm():
    return need("cmark-gfm")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        # Each window would start processes for an address bar and a spare page that no test uses.
        unused = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
        # This list replaces that of Playwright, so it repeats the two that bear on a reload.
        unused += ",PaintHolding,ThirdPartyStoragePartitioning"
        yield playwright.chromium.launch(
            executable_path=path, args=[f"--disable-features={unused}"]
        )


@pytest.fixture
def visit(browser):
    """Opens a file. Afterwards, no script may have failed and nothing may have been fetched."""
    problems = []
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    context.set_default_timeout(10_000)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

    def open_page(path, fragment="", size=None):
        page = context.new_page()
        if size:
            page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    context.close()
    assert not problems


@pytest.fixture(scope="module")
def server():
    from viz import LabServer

    with LabServer() as running:
        Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def enter(browser, server):
    context, problems = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on(
        "request", lambda r: re.match("http://127|data:|about:", r.url) or problems.append(r.url)
    )

    def open_lab(state="", address=server.address):
        page = context.new_page()
        page.goto(f"{address}#{state}")
        return page

    yield open_lab
    context.close()
    assert not problems


@pytest.fixture
def olah():
    """Olah's example, as (e, a, b): e = 6, ∂e/∂a = 2 and ∂e/∂b = 5."""
    from autograd_core import Value, parse

    a, b = Value(2), Value(1)
    return parse("c = a + b; d = b + 1; e = c * d", {"a": a, "b": b}), a, b
