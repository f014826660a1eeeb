"""The training page beside TensorFlow Playground, and how quickly the pages redraw.

python benchmarks/pages.py PLAYGROUND_CHECKOUT    (it needs `npm install`, and chromium on PATH)
"""

import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from playwright.sync_api import sync_playwright
from timing import duration, header, row

from nn import MLP, SGD, datasets
from viz import LabServer, live, save_lab

MODULES = Path(__file__).parents[1] / "node_modules"
NETS = {"2-4-2-1": [4, 2, 1], "2-8-8-1": [8, 8, 1], "Six hidden layers of 8": [8] * 6 + [1]}

# Playground's own loop, from its playground.ts: each row forward and back, and a step every ten.
RACE = """([source, shape, X, y]) => {
    const nn = {};
    new Function("exports", source)(nn);
    const net = nn.buildNetwork(shape, nn.Activations.TANH, nn.Activations.TANH, null, ["x", "y"]);
    const theirs = () => X.forEach((x, i) => {
        nn.forwardProp(net, x);
        nn.backProp(net, y[i], nn.Errors.SQUARE);
        if ((i + 1) % 10 === 0) nn.updateWeights(net, 0.03, 0);
    });
    const ours = () => { for (let i = 0; i < X.length / 10; i++) page.trainer.step(); };
    const times = [[], []];
    for (let round = 0; round < 15; round++) [ours, theirs].forEach((epoch, side) => {
        const start = performance.now();
        for (let i = 0; i < 300; i++) epoch();
        times[side].push((performance.now() - start) / 300e3);
    });
    return times.map((all) => all.sort((a, b) => a - b)[7]);
}"""
FRAMES = """async () => {
    byId("run").click();
    const next = () => new Promise(requestAnimationFrame), start = await next();
    for (let i = 0; i < 180; i++) await next();
    return 180e3 / (await next() - start);
}"""
DRAG = """async () => {
    const slider = document.querySelector("#inputs [type=range]"), times = [];
    const stage = byId("player").contentDocument.getElementById("stage");
    for (let i = 0; i < 41; i++) {
        const start = performance.now();
        await new Promise((done) => {
            new MutationObserver(done).observe(stage, { childList: true });
            slider.value = i / 20 - 1.01;
            slider.oninput();
        });
        stage.getBoundingClientRect();
        times.push((performance.now() - start) / 1e3);
    }
    return times.sort((a, b) => a - b)[20];
}"""


def training(page, playground, folder):
    command = [MODULES / ".bin/tsc", playground / "src/nn.ts", "--noCheck", "--outDir", folder]
    subprocess.run(command, check=True, cwd=folder)
    X, y = datasets.circles(250)
    y = [2 * label - 1 for label in y]
    header("Net", "gradwalk", "Playground", "Ratio", "Frames a second")
    for name, sizes in NETS.items():
        model = MLP(2, sizes, output="tanh", seed=0)
        made = live(model, X, y, "half_squared_error", SGD(model.parameters(), 0.03), 10)
        page.goto(made.save(folder / "page.html").as_uri())
        ours, theirs = page.evaluate(RACE, [(folder / "nn.js").read_text(), [2, *sizes], X, y])
        row(
            name,
            duration(ours),
            duration(theirs),
            f"{theirs / ours:.1f}×",
            round(page.evaluate(FRAMES)),
        )


def dragging(page, folder):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    save_lab(folder, MODULES / "pyodide")
    site, local = (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)),
        LabServer(),
    )
    header("The lab", "A drag redraws tanh(w1*x1 + w2*x2 + b) in")
    for name, server in {"Served": local, "In Pyodide": site}.items():
        Thread(target=server.serve_forever, daemon=True).start()
        address = getattr(server, "address", f"http://127.0.0.1:{server.server_port}/")
        page.goto(f"{address}#formula=tanh(w1*x1%2Bw2*x2%2Bb)")
        page.wait_for_selector("#landscape svg", timeout=90_000)
        row(name, duration(page.evaluate(DRAG)))


if __name__ == "__main__":
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        training(tab, Path(sys.argv[1]).resolve(), Path(scratch))
        dragging(tab, Path(scratch))
