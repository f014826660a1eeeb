// The formula view.
/* exported formulaView */

const EXAMPLES = [
  ["A line and its loss", USUAL.formula.formula, USUAL.formula.at, "w,b", USUAL.formula.pace],
  ["A neuron and its loss", "z = w*x + b; a = σ(z); L = (a - 1)^2", "w=0.5 x=2 b=-1", "w,b", "1"],
  ["A fork", "c = a + b; d = b + 1; e = c * d", "a=2 b=1", "b,", "0.1"],
  ["A parabola", "L = (w - 1)^2", "w=-2", "w,", "0.3"],
  ["A narrow valley", "L = a^2 + 8*b^2", "a=-2.5 b=1.5", "a,b", "0.1"],
  ["Two valleys", "L = (x^2 - 2)^2 + x", "x=0.4", "x,", "0.03"],
  ["A ReLU gate", "y = relu(w*x + b)", "w=1 x=2 b=-1", "w,", "0.1"],
  ["A matrix times a vector", "q = W@x; f = sum(q^2)", "W=[[0.1,0.5],[-0.3,0.8]] x=[0.2,0.4]", "x[0],x[1]", "0.3"],
  ["Two inputs", "y = tanh(w1*x1 + w2*x2 + b)", "w1=-3 x1=2 w2=1 x2=0 b=6.88", "w1,b", "0.3"],
];

const formulaView = (() => {
  const frame = /** @type {HTMLIFrameElement} */ (document.getElementById("player"));
  const player = loadPlayer(frame);
  /** @type {Map<string, {slider: HTMLInputElement, box: HTMLInputElement}>} */
  let controls = new Map();
  /** @type {Record<string, Numbers>} */
  let given = {}; // state.at as Python reads it, with a value for each name that it lacks
  /** @type {Record<string, number>} */
  let values = {}; // the same, by slider
  /** @type {Record<string, string>} */
  let labels = {};
  const inPlayer = { formula: "", place: "" };
  /** @type {string | undefined} */
  let readAt; // the state.at that Python last read with no error
  let typed = "", offered = "", dragged = "", plotTimer = 0;
  // What Nudge and Descend leave behind holds only for the point at which they left it.
  let remark = { point: "", words: "", trail: /** @type {number[][]} */ ([]) };
  const point = () => JSON.stringify([state.formula, state.at, state.along]);
  const trail = () => (remark.point === point() ? remark.trail : []);

  function along() {
    const names = Object.keys(values), [first, second] = state.along ? state.along.split(",") : names.includes("b") && names.includes("w") ? ["w", "b"] : names;
    return [...new Set([names.includes(first) ? first : names[0], second])].filter((name) => names.includes(name));
  }

  /** The first of 3, 10, 30, 100, … that holds an input, and the steps that led to it. @param {string} name */
  function reach(name) {
    if (name === dragged) return Number(controls.get(name)?.slider.max);
    const size = Math.max(3, ...[values[name], ...trail().map((step) => step[along().indexOf(name)] ?? 0)].map(Math.abs));
    const power = Number(`1e${Math.floor(Math.log10(size))}`);
    return [power, 3 * power, 10 * power].find((end) => end >= size) ?? size;
  }

  /** Each entry of an array has a slider: W[2] is that of W₂₁, if W has two columns. @param {Record<string, Numbers>} inputs */
  function take(inputs) {
    const lowered = (/** @type {number} */ index) => String(index + 1).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
    [given, values, labels] = [inputs, {}, {}];
    for (const [name, numbers] of Object.entries(given)) {
      const columns = Array.isArray(numbers) && Array.isArray(numbers[0]) ? numbers[0].length : 0;
      [numbers].flat(2).forEach((number, i) => {
        const slider = Array.isArray(numbers) ? `${name}[${i}]` : name, place = columns ? [Math.floor(i / columns), i % columns] : [i];
        [values[slider], labels[slider]] = [number, slider === name ? name : name + place.map(lowered).join("")];
      });
    }
  }

  /** @param {Record<string, number>} changes  by slider */
  function move(changes) {
    const moved = Object.values({ ...values, ...changes });
    take(JSON.parse(JSON.stringify(given), (_, part) => (typeof part === "number" ? moved.shift() : part)));
    change({ at: written() });
  }

  const written = () => Object.entries(given).map(([name, numbers]) => `${name}=${JSON.stringify(numbers)}`).join(" ");

  function makeControls() {
    [controls, offered] = [new Map(), JSON.stringify(labels)];
    byId("inputs").replaceChildren(...Object.keys(values).flatMap((name) => {
      const [slider, box] = ["range", "number"].map((type) => Object.assign(document.createElement("input"), { type, step: "any", ariaLabel: labels[name] }));
      for (const input of [slider, box]) {
        input.oninput = () => {
          dragged = input === slider ? name : "";
          if (Number.isFinite(input.valueAsNumber)) move({ [name]: input.valueAsNumber });
        };
        input.onchange = input.onblur = () => {
          dragged = "";
          draw();
        };
      }
      controls.set(name, { slider, box });
      return /** @type {HTMLElement[]} */ ([make("b", {}, labels[name]), slider, box]);
    }));
    const names = Object.keys(values).map((name) => /** @type {[string, string]} */ ([name, labels[name]]));
    offer(byId("nudged"), names, along()[0]);
    offer(byId("along0"), names, "");
    offer(byId("along1"), [["", "–"], ...names], "");
  }

  function drawControls() {
    if (JSON.stringify(labels) !== offered) makeControls();
    for (const [name, { slider, box }] of controls) {
      const end = reach(name), isBeingTyped = document.activeElement === box && [values[name], NaN].includes(box.valueAsNumber);
      Object.assign(slider, { min: -end, max: end, step: 10 ** Math.floor(Math.log10(end) - 2), value: values[name] });
      if (!isBeingTyped) box.value = String(Number(values[name].toPrecision(4)));
    }
    // The line shows the values in use. The state also keeps those that a half-typed formula lacks.
    const isBeingTyped = document.activeElement === byId("at") && byId("at").value === state.at;
    const lines = { formula: state.formula, at: readAt === state.at && !isBeingTyped ? written() : state.at };
    for (const [id, text] of Object.entries(lines)) if (byId(id).value !== text) byId(id).value = text;
    [byId("along0").value, byId("along1").value = ""] = along();
    showChoice("pace", state.pace);
    byId("derivation").hidden = state.derived !== "1";
    byId("derive").setAttribute("aria-pressed", String(state.derived === "1"));
    byId("said").innerHTML = remark.point === point() ? remark.words : "";
  }

  /** @param {Reply} reply */
  function complain({ error, position, inputs }) {
    const letters = [...state.formula], at = position ?? 0;
    const place = position === undefined || !state.formula ? [] : [make("code", {}, letters.slice(0, at).join("").slice(-50), make("mark", {}, letters[at] ?? " "), letters.slice(at + 1, at + 40).join(""))];
    byId("formula-fault").replaceChildren(...(error ? [...place, error] : []));
    frame.inert = byId("landscape").inert = byId("derivation").inert = Boolean(error);
    byId("inputs").inert = !inputs;
    // The last graph stays, dimmed, only if it is this formula's or the one that is being typed over.
    frame.style.opacity = error && ![inPlayer.formula, typed].includes(state.formula) ? "0" : "";
  }

  let moves = 0; // how often the state has led the player to another step, as Back may
  const drawGraph = follower(() => [state.formula, state.at, moves], async () => {
    const asked = state, reply = await ask("walkthrough", { room: [frame.clientWidth - 16, frame.clientHeight - 116] });
    const { renew } = await player;
    if (asked.formula !== state.formula) return;
    complain(reply);
    // In a drag the state is ahead of this reply, and the slider must not be pulled back.
    if (reply.inputs && asked.at === state.at) {
      take(reply.inputs);
      readAt = reply.error ? undefined : asked.at;
    }
    drawControls();
    if (reply.error) return;
    const staysPut = inPlayer.formula === state.formula && inPlayer.place === state.place;
    inPlayer.formula = state.formula;
    renew(reply.answer, staysPut ? undefined : state.place);
  });

  const drawPlot = follower(() => [state.formula, values, along(), along().map(reach), trail()], async () => {
    const details = { along: along(), reach: along().map(reach), trail: trail() };
    byId("landscape").innerHTML = (along().length && (await ask("landscape", details)).answer) || "";
  });

  // It hangs on the shapes alone, unless the values decide which way a function branches.
  const drawDerivation = follower(() => [state.formula, setup.isFunction ? state.at : labels, state.derived, frame.inert], async () => {
    if (state.derived !== "1") return void byId("derivation").replaceChildren();
    const { answer, error } = await ask("derivation");
    byId("derivation").innerHTML = answer ?? make("p", {}, error ?? "").outerHTML;
  });

  function draw() {
    if (state.place !== inPlayer.place) moves++;
    drawControls();
    // The plot takes longer than the graph, so it waits for a pause in the drag.
    drawGraph().then(() => {
      drawDerivation();
      clearTimeout(plotTimer);
      plotTimer = setTimeout(drawPlot, trail().length ? 0 : 120);
    });
  }

  /** @param {Reply} reply  @param {string} words  as HTML */
  function say({ error }, words, steps = trail()) {
    remark = { point: point(), words: error ? make("p", {}, error).outerHTML : words, trail: steps };
    drawControls();
    byId("said").scrollIntoView({ block: "nearest" });
  }

  byId("nudge").onclick = async () => {
    const from = point(), reply = await ask("nudge", { name: byId("nudged").value, size: Number(byId("nudge-size").value) });
    if (from === point()) say(reply, reply.answer);
  };
  let clicks = 0;
  const descend = follower(() => clicks, async () => {
    await drawGraph();
    const from = point(), steps = [...trail(), along().map((name) => values[name])];
    const reply = await ask("descend", { along: along(), rate: Number(state.pace) });
    if (from !== point()) return;
    if (reply.error) return say(reply, "");
    move(reply.answer.moved);
    say(reply, reply.answer.words, steps);
  });
  byId("descend").onclick = () => {
    clicks++;
    descend();
  };
  bind("pace");
  byId("derive").onclick = () => change({ derived: state.derived === "1" ? "0" : "1" });
  byId("along0").onchange = byId("along1").onchange = () => change({ along: [byId("along0").value, byId("along1").value] });
  byId("formula").oninput = () => change({ formula: (typed = byId("formula").value), place: "" });
  byId("at").oninput = () => change({ at: byId("at").value });
  offer(byId("examples"), [["", "Examples"], ...EXAMPLES.map(([title], i) => /** @type {[number, string]} */ ([i, title]))], "");
  byId("examples").onchange = () => {
    const [, formula, at, names, pace] = EXAMPLES[Number(byId("examples").value)];
    byId("examples").value = "";
    typed = "";
    addToHistory();
    change({ formula, at, along: names, pace, place: "" });
  };
  byId("download").onclick = async () => {
    const reply = await ask("picture");
    if (reply.error) say(reply, "");
    else make("a", { download: "graph.svg", href: `data:image/svg+xml,${encodeURIComponent(reply.answer)}` }).click();
  };
  byId("formula").readOnly = byId("examples").hidden = byId("at").hidden = Boolean(setup.isFunction);
  if (HAS_ADDRESS) Object.assign(frame, { addressOf: (/** @type {string} */ place) => link({ place }) });
  frame.addEventListener("step", (event) => {
    const { detail } = /** @type {CustomEvent} */ (event), place = detail === "step=1" ? "" : detail;
    inPlayer.place = place;
    if (inPlayer.formula === state.formula && place !== state.place) change({ place });
  });

  return { draw, pause() {}, script: () => ask("script") };
})();

/** @param {HTMLIFrameElement} frame  @returns {Promise<{renew: (data: object, link?: string) => void}>} */
function loadPlayer(frame) {
  return new Promise((resolve) => {
    frame.onload = () => resolve(/** @type {never} */ (frame.contentWindow));
    frame.srcdoc = setup.player;
  });
}
