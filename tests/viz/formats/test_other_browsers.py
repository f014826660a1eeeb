"""Firefox and WebKit: each page drives itself, and reports to a server of ours."""

import json
import os
import signal
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from nn import MLP, datasets, fit
from viz import explain, live

from ...conftest import need
from ..lecture_graphs import GRAPHS

DRIVE = """<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("load", () => {
  const get = (id) => document.getElementById(id), seen = [];
  const training = document.querySelector("iframe").contentWindow;
  for (let i = 0; i < 3; i++) training.document.getElementById("step").click();
  seen.push(training.document.getElementById("training-loss").textContent);
  for (let i = 0; i < 150; i++) get(i % 2 ? "back" : "next").click();
  for (const id of ["next", "into", "out", "zoom-in", "fit", "practice"]) {
    get(id).click();
    seen.push(get("link").textContent);
  }
  const height = get("stage").querySelector("[data-open]").getBoundingClientRect().height;
  fetch("/", { method: "POST", body: JSON.stringify({ errors, seen, isDrawn: height > 20 }) });
});
</script>"""


def report_from(command, page):
    reports = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.replace("<head>", "<head>" + DRIVE, 1).encode())

        def do_POST(self):
            reports.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.timeout = 60
        address = f"http://127.0.0.1:{server.server_port}/"
        browser = subprocess.Popen([*command, address], start_new_session=True)
        try:
            for _ in range(4):
                reports or server.handle_request()
        finally:
            os.killpg(browser.pid, signal.SIGKILL)
            browser.wait()
    return reports


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_the_player_opens_a_group_and_the_page_trains(engine, tmp_path):
    if engine == "firefox":
        command = [need("firefox-esr", "firefox"), "--headless", "--profile", str(tmp_path)]
    else:  # Debian's WebKit driver comes with this small browser, which is not on PATH
        folder = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), "MiniBrowser")
        command = [need("xvfb-run"), "-a", need(str(folder))]
    page = explain(GRAPHS["layer_norm"]).save(tmp_path / "walk.html").read_text("utf-8")
    model, (X, y) = MLP(2, [3, 1], seed=0), datasets.xor()
    page = page.replace("</body>", live(model, X, y)._repr_html_() + "</body>")
    [report] = report_from(command, page)
    assert float(report["seen"].pop(0)) == pytest.approx(
        fit(model, X, y, epochs=4).loss[3], rel=5e-3
    )
    outside, inside = "Forward pass · step 2 of 7", "Forward pass · step 1 of 72"
    assert report == {"errors": [], "seen": [outside, inside, *[outside] * 4], "isDrawn": True}
