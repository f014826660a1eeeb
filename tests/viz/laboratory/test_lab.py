"""Whole tasks in the lab, in Chromium."""

import json
import re
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Thread

import pytest
from playwright.sync_api import expect

from demos.cli import main
from viz import lab
from viz.formats.web import asset

from ...conftest import need
from ..test_legibility import FAULTS, PHONE, ROOM


def gradients_in(page):
    return page.frame_locator("#player").locator("[data-state=finished] >> visible=true")


def test_type_a_formula_drag_it_and_hand_out_the_link(enter):
    page = enter()
    player = page.frame_locator("#player")
    page.fill("#formula", "f = p^2 * q + $")
    expect(page.locator("#formula-fault mark")).to_have_text("$")
    page.fill("#formula", "f = p^2 * q")
    expect(player.locator("#title")).to_have_text("Backprop through f")
    player.locator("#scrubber").fill("7")
    shapes = player.locator("[data-node] rect")
    places = shapes.evaluate_all("all => all.map(e => e.outerHTML)")
    page.fill("[type=number][aria-label=q]", "-0.001234")
    page.fill("[type=range][aria-label=p]", "3")
    expect(gradients_in(page).first).to_have_text("−0.0074")  # 2pq
    assert shapes.evaluate_all("all => all.map(e => e.outerHTML)") == places
    page.wait_for_url("**p%3D3*step%3D7*")
    again = enter(page.url.partition("#")[2])
    expect(gradients_in(again).first).to_have_text("−0.0074")
    with again.expect_download() as download:
        again.click("#download")
    assert "∂f/∂q" in Path(download.value.path()).read_text("utf-8")


def test_derive_shows_the_formulas_and_a_link_keeps_them(enter):
    page = enter("formula=q=W@x; f=sum(q^2)&at=W=[1 2; 3 4] x=[1, 2]")
    page.click("#derive")
    expect(page.locator("#derivation")).to_contain_text(re.compile(r"2\s?q\s?xT"))
    page.wait_for_url("**derived=1*")
    again = enter(page.url.partition("#")[2])
    again.fill("#formula", "y = sin(t)")
    expect(again.locator("#derivation")).to_contain_text(re.compile(r"cos.t"))
    again.click("#derive")
    expect(again.frame_locator("#player").locator("#title")).to_have_text("Backprop through y")


def test_the_line_of_values_shows_those_in_use_and_an_error_shows_no_other_graph(enter):
    page = enter()
    page.fill("#formula", "L = -y*ln(1-p)")
    expect(page.locator("#at")).to_have_value("y=1 p=0.5")
    page.fill("[type=number][aria-label=p]", "2")
    page.select_option("#examples", label="A fork")
    expect(page.frame_locator("#player").locator("#title")).to_have_text("Backprop through e")
    page.go_back()
    expect(page.locator("#formula-fault")).not_to_be_empty()
    expect(page.locator("#player")).to_have_css("opacity", "0")


def test_a_link_keeps_how_the_net_is_shown(enter):
    page = enter("view=network")
    page.set_input_files("#file", Path(__file__).parents[3] / "docs" / "iris.csv")
    page.select_option("#axis1", "2")
    page.select_option("#axis0", "3")
    page.select_option("#lines", "gradients")
    page.select_option("#speed", "10")
    page.check("#sharp")
    page.wait_for_url("**sharp=1*")
    again = enter(page.url.partition("#")[2])
    for control, value in {"axis0": "3", "axis1": "2", "lines": "gradients", "speed": "10"}.items():
        expect(again.locator(f"#{control}")).to_have_value(value)
    expect(again.locator("#sharp")).to_be_checked()


def test_nudge_and_descend(enter):
    page = enter("formula=L=(w-1)^2&at=w=-2&pace=0.3")
    page.wait_for_selector("#landscape svg")
    page.click("#nudge")
    expect(page.locator("#said")).to_contain_text(
        re.compile(r"by −0.0599.*−6 × 0.01 = −0.06", re.S)
    )
    for expected in ("-0.2", "0.52"):  # w − 0.3 · 2(w − 1)
        page.click("#descend")
        expect(page.locator("#inputs [type=number]")).to_have_value(expected)
    expect(page.locator("#landscape rect[rx='3.0']")).to_have_count(3)


def test_each_entry_of_an_array_has_a_slider(enter):
    page = enter("formula=p = softmax(W@x); L = cross_entropy(p, 0)&pace=1")
    expect(page.locator("#formula-fault")).not_to_be_empty()
    page.fill("#at", "W=[1 2; 3 4] x=[2, 1]")
    page.fill("[type=number][aria-label=W₂₁]", "0")
    expect(page.locator("#at")).to_have_value("W=[[1,2],[0,4]] x=[2,1]")
    page.click("#python")
    exec(page.inner_text("pre").replace("explain(y).save", ""), scope := {})
    assert scope["inputs"]["W"].grad == [[-1, -0.5], [1, 0.5]]  # (p − y) xᵀ, at p = (½, ½)
    page.click("#dismiss")
    page.click("#descend")
    expect(page.locator("#at")).to_have_value("W=[[2,2.5],[0,4]] x=[2,1]")
    expect(page.locator("#landscape")).to_contain_text("W")


def test_an_input_outside_the_domain_can_be_dragged_back(enter):
    page = enter("formula=ln(x)*y&at=x=-1")
    expect(page.locator("#formula-fault")).to_contain_text("above 0")
    page.fill("[type=range][aria-label=x]", "2")
    expect(page.locator("#inputs [type=range]")).to_have_count(2)
    expect(page.locator("#formula-fault")).to_be_hidden()


@pytest.mark.parametrize(
    "state",
    [
        "data=spirals&classes=3&features=x1,x1x2,sin2&optimizer=Adam&rate=0.03&l2=0.001",
        "data=curve&momentum=0.5&split=0&activation=relu",
        "data=points&points=0,1,0;1,0,1;1,1,2&layers=&zero=1",
    ],
)
def test_show_as_python_gives_the_same_weights(enter, state):
    page = enter(f"view=network&{state}")
    page.select_option("#dropout", "0.2") if "layers=&" not in state else None
    page.select_option("#batch", label="all")
    for _ in range(3):
        page.click("#step")
    page.click("#python")
    exec(page.inner_text("pre"), scope := {})
    page.click("#dismiss")
    page.select_option("#weight", "0")
    assert float(page.input_value("#value")) == pytest.approx(
        scope["model"].parameters()[0].data, rel=1e-3
    )
    assert len(scope["history"].loss) == 3


def test_place_points_then_explain_one_and_diagnose(enter):
    page = enter("view=network")
    page.select_option("#dataset", "points")
    page.select_option("#tool", "2")
    size = page.locator("#plane").bounding_box()["width"]
    page.wait_for_url("**data=points*")
    page.click("#plane", position={"x": size / 2, "y": size / 6})
    expect(page.locator("#plane-key span")).to_have_count(3)
    page.click("[aria-label='More neurons in layer 1']")
    expect(page.locator(".tile")).to_have_count(2 + 5 + 2 + 3)
    page.select_option("#tool", "explain")
    page.click("#plane", position={"x": size / 2, "y": size / 6})
    expect(page.frame_locator("#content iframe").locator("#title")).to_contain_text(
        re.compile(r"0\.0\d, (1\.0|0\.9)")
    )
    page.click("#dismiss")
    with page.expect_response("**"):
        page.check("#zero")
    page.click("#diagnose")
    assert "Identical neurons" in page.get_attribute("#content img", "alt")


def test_a_point_is_told_with_the_next_step_of_the_page_s_adam(enter):
    page = enter("view=network&optimizer=Adam&rate=0.01&features=x1,sin1")
    page.wait_for_selector(".tile")
    page.click("#run")
    expect(page.locator("#epoch")).not_to_have_text("0")
    page.click("#worst")
    player = page.frame_locator("#content iframe")
    expect(player.locator("#caption")).to_contain_text("sin 4x")
    player.locator("#scrubber").fill("15")  # the first update
    expect(player.locator("#caption")).to_contain_text(re.compile(r"step (?!1 )[\d,]+ of Adam"))


def test_a_csv_as_a_spreadsheet_saves_it(enter, tmp_path):
    rows = "Höhe;<b>;Gewicht;Art\r\n1,5;2;3;Süß\r\n2,5;1;4; süß\r\n"
    rows += ";;;\r\n0,5;7;1;sauer\r\n3;3;3;sauer\r\n"
    (file := tmp_path / "obst.csv").write_bytes(rows.encode("cp1252"))
    page = enter("view=network")
    page.wait_for_selector(".tile")
    page.set_input_files("#file", file)
    expect(page.locator("#plane-key span")).to_have_text(["sauer", "Süß"])
    expect(page.locator("#axis0 option")).to_have_text(["Höhe", "<b>", "Gewicht"])
    file.write_text(rows.replace("2,5", "2.500"), "utf-8")
    page.set_input_files("#file", file)
    expect(page.locator("#network-fault")).to_contain_text("line 3 of the CSV has '2.500'")
    page.select_option("#dataset", "moons")
    expect(page.locator("#plane-key span")).to_have_text(["class 0", "class 1"])
    page.select_option("#dataset", "csv")  # the good one is not lost
    expect(page.locator("#plane-key span")).to_have_text(["sauer", "Süß"])


def test_a_large_table_is_handed_out_as_a_long_link_or_as_a_short_one_and_the_file(enter, tmp_path):
    random = Random(0)
    rows = (f"{'uv'[i % 2]},{random.random()},{random.random()},{'.' * 600}" for i in range(600))
    (file := tmp_path / "large.csv").write_text("kind,p,q,remark\n" + "\n".join(rows))
    page = enter("view=network&layers=3")
    page.set_input_files("#file", file)
    page.select_option("#target", label="kind")
    expect(page.locator("#plane-key span")).to_have_text(["u", "v"])
    loss = page.inner_text("#training-loss")
    page.click("#share")
    short, whole = page.locator("#content pre").all_inner_texts()
    assert len(short) < 200 and len(whole) > 8000 and file.stat().st_size > 300_000
    for link in (whole, whole[:8000], short):
        page.goto("about:blank")
        page.goto(link)
        if link != whole:
            expect(page.locator("#network-fault")).to_contain_text("missing or cut short")
            with page.expect_file_chooser() as chooser:
                page.click("#network-fault button")
            chooser.value.set_files(file)
        expect(page.locator("#training-loss")).to_have_text(loss)


def test_a_damaged_address_is_named(enter):
    page = enter("view=network")
    for state, words in [
        ("layers=9", "from 1 to 8"), ("data=split", "no data set"), ("points=1,2", "damaged"),
        ("activation=<img src=x>", "unknown activation '<img"), ("noise=nan", "noise must be"),
        ("optimizer=adam", "choose from SGD, Adam"), ("features=x1,x3", "no feature 'x3'"),
    ]:  # fmt: skip
        page.goto(f"{page.url.partition('#')[0]}#view=network&{state}")
        expect(page.locator("#network-fault")).to_contain_text(words)


@pytest.mark.parametrize("view", ["formula", "network"])
def test_it_is_legible(enter, view):
    page = enter(f"view={view}")
    for size, limits in ((1280, 720), ROOM), ((390, 2200), PHONE):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.reload()
        page.wait_for_selector("#landscape svg" if view == "formula" else ".tile")
        for frame in page.frames[: 1 + (view == "formula")]:
            assert frame.evaluate(FAULTS, limits) == []


def test_the_server_answers_only_its_own_page(server):
    host, question = server.hosts[0], '{"topic": "", "state": {}, "details": {}}'

    def status(method="POST", path=server.secret_path, **changes):
        headers = {"Host": host, "Origin": f"http://{host}"} | {
            k.replace("_", "-"): v for k, v in changes.items()
        }
        (connection := HTTPConnection(host)).request(
            method, path, question * (method == "POST"), headers
        )
        return connection.getresponse().status

    assert server.server_address[0] == "127.0.0.1" and status() == status("GET") == 200
    refused = [status("GET", "/"), status(path="/guess"), status(Origin="http://other.example")]
    assert [*refused, status(Host="other.example", Origin="http://other.example")] == [403] * 4
    assert status(Content_Length="2000000") == 413


def test_the_static_site_runs_offline_in_pyodide(enter, tmp_path):
    runtime = (
        Path(need(str(Path(__file__).parents[3] / "node_modules/.bin/tsc"))).parents[1] / "pyodide"
    )
    assert main(["lab", "-o", str(tmp_path), "--runtime", str(runtime)]) == 0
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        Thread(target=host.serve_forever, args=[0.02], daemon=True).start()
        page = enter("formula=x^3&at=x=2&place=step=99", f"http://127.0.0.1:{host.server_port}/")
        expect(page.locator("#progress")).to_be_visible()
        expect(gradients_in(page).first).to_have_text("12", timeout=90_000)
        page.click("#network-tab")
        page.click("#step")
        page.click("#diagnose")
        expect(page.locator("#content")).to_contain_text("No findings")
        page.click("#dismiss")
        page.click("#worst")
        expect(page.frame_locator("#content iframe").locator("#title")).to_contain_text("the point")
        host.shutdown()


def test_a_host_that_serves_scripts_as_text_is_named(enter, tmp_path):
    class PlainText(SimpleHTTPRequestHandler):
        extensions_map = {".js": "text/plain"}  # noqa: RUF012

    assert main(["lab", "-o", str(tmp_path)]) == 0
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainText, directory=tmp_path)) as host:
        Thread(target=host.serve_forever, args=[0.02], daemon=True).start()
        page = enter("", f"http://127.0.0.1:{host.server_port}/")
        expect(page.locator("#formula-fault")).to_contain_text("text/javascript")
        expect(page.locator("#loading")).to_be_hidden()
        host.shutdown()


def test_on_a_phone_an_error_is_in_sight(enter):
    page = enter("view=network&features=x1")
    page.set_viewport_size({"width": 390, "height": 664})
    page.wait_for_selector(".tile")
    page.uncheck("[value=x1]")
    expect(page.locator("#network-fault")).to_be_in_viewport(ratio=1)


def test_columns_and_classes_are_chosen_and_keep_their_names(enter, tmp_path):
    rows = ["kind,length of the petal,length of the sepal,site"]
    rows += [f"{'abc'[i % 3]}<i>,{i},{i * i},{'north' if i % 2 else 'south'}" for i in range(12)]
    (file := tmp_path / "plants.csv").write_text("\n".join(rows))
    page = enter("view=network")
    page.set_input_files("#file", file)
    page.select_option("#target", label="kind")
    names = ["lengt… petal", "lengt… sepal", "site: south", "a<i>", "b<i>", "c<i>"]
    expect(page.locator(".tile span")).to_have_text(names)
    page.uncheck("#column2")
    expect(page.locator("#note")).to_contain_text("Left out: length of the sepal")
    page.click("#worst")
    caption = page.frame_locator("#content iframe").locator("#caption")
    expect(caption).to_contain_text(re.compile(r"length of the petal.+x.+site: south"))
    expect(page.frame_locator("#content iframe").locator("#stage")).to_contain_text("c<i>")


def test_a_site_replaces_only_its_own_files(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert main(["lab", "-o", str(tmp_path)]) == 1 and "another folder" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"
    assert (
        main(["lab", "-o", str(tmp_path / "new")])
        == main(["lab", "-o", str(tmp_path / "new")])
        == 0
    )


def test_the_widget_shows_the_users_own_function(browser):
    widget = lab(lambda w, x: (w * x if w > 0 else w + x).named("out"), {"w": 0.5, "x": 2})
    replies = []
    widget.send = replies.append

    def through_the_kernel(message):
        widget._handle_custom_msg(message, [])
        return replies.pop()

    with browser.new_page() as page:
        page.expose_function("kernel", through_the_kernel)
        script = asset("laboratory/assets/widget.mjs").replace("export default", "const widget =")
        page.evaluate(f"""() => {{ {script}
            let hear;
            const on = (_, handler) => hear = handler, send = (sent) => kernel(sent).then(hear);
            const get = () => {json.dumps(widget.page)};
            widget.render({{ el: document.body, model: {{ get, on, send }} }});
        }}""")
        inside = page.frame_locator("iframe")
        expect(inside.frame_locator("#player").locator("#stage")).to_contain_text("×")
        inside.locator("[type=range][aria-label=w]").fill("-1")
        expect(inside.frame_locator("#player").locator("[data-state=value]")).to_have_text(
            ["−1", "2", "1"]
        )
