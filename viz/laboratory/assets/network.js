// The network view: the training page, with the data and the net to choose.
/* exported networkView */

const networkView = (() => {
  const MOST_LAYERS = 6, MOST_NEURONS = 8, MOST_BYTES = 1_000_000;
  const features = [...byId("features").querySelectorAll("input")];
  const layers = () => state.layers.split(",").filter(Boolean).map(Number);
  /** @type {ReturnType<typeof showTraining> | undefined} */
  let training;
  /** @type {Model | undefined} */
  let model;
  /** @type {State} */
  let built = {}; // what the training on screen stands for
  /** @type {{names: string[], target: number, inputs: number[], hasHeadings: boolean} | undefined} */
  let table; // how Python reads the CSV
  /** @type {Map<string, object>} */
  const kept = new Map(); // the user's own points and table, for when the menu returns to them
  const NO_OWN_DATA = { points: "", csv: "", target: "", inputs: "", headings: "", axes: "" };
  const settingsIn = (/** @type {State} */ whole) => JSON.stringify(Object.keys(USUAL.network).map((name) => whole[name]));
  const isBuilt = () => settingsIn(built) === settingsIn(state);
  const ticked = (/** @type {string} */ id) => [...byId(id).querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);

  function drawControls() {
    const { data } = state, isTable = data === "csv", hasPoints = !["csv", "plane", "hills", "curve"].includes(data);
    const applies = {
      noise: !isTable && data !== "points", split: data !== "points", features: !isTable && data !== "curve",
      classes: ["blobs", "spirals"].includes(data), table: isTable && Boolean(table),
    };
    for (const [id, isUsed] of Object.entries(applies)) (byId(id).closest("label") ?? byId(id)).hidden = !isUsed;
    for (const name of ["noise", "split", "activation"]) showChoice(name, state[name]);
    // A point that was placed by hand may have added a class.
    showChoice("classes", String((isBuilt() && model?.classes?.length) || state.classes));
    for (const box of features) box.checked = state.features.split(",").includes(box.value);
    kept.set(data, Object.fromEntries(Object.keys(NO_OWN_DATA).map((name) => [name, state[name]])));
    byId("own-csv").hidden = !kept.has("csv");
    [byId("dataset").value, byId("zero").checked, byId("depth").textContent] = [data, state.zero === "1", String(layers().length)];
    [byId("shallower").disabled, byId("deeper").disabled] = [!layers().length, layers().length >= MOST_LAYERS];
    if ((byId("tool").disabled = !hasPoints)) byId("tool").value = "explain";
  }

  /** The training page has these controls, and redraws itself when one of them changes. */
  function drawLook() {
    const [axis0, axis1] = state.axes ? state.axes.split(",") : (model?.axes ?? []).map(String);
    const wanted = { lines: state.lines, speed: state.speed, sharp: state.sharp, "held-out": state["held-out"], axis0, axis1 };
    for (const [id, value] of training && isBuilt() ? Object.entries(wanted) : []) {
      const control = byId(id), isOffered = [...control.querySelectorAll("option")].some((option) => option.value === value);
      if (control.disabled || settingOf(id) === value) continue;
      if (control.type === "checkbox") control.checked = value === "1";
      else if (isOffered) control.value = value;
      control.dispatchEvent(new Event("change"));
    }
  }

  const settingOf = (/** @type {string} */ id) => (byId(id).type === "checkbox" ? String(Number(byId(id).checked)) : byId(id).value);
  byId("network-view").addEventListener("change", ({ target }) => {
    const { id } = /** @type {HTMLElement} */ (target);
    if (id.startsWith("axis")) change({ axes: ["axis0", "axis1"].map(settingOf) });
    else if (Object.hasOwn(USUAL.look, id)) change({ [id]: settingOf(id) });
  });

  function drawColumns() {
    if (!table) return;
    const { names, target, inputs, hasHeadings } = table;
    offer(byId("target"), names.map((name, at) => [at, name]), target);
    byId("headings").checked = hasHeadings;
    byId("columns-used").replaceChildren(...names.map((name, at) => {
      const label = Object.assign(document.createElement("label"), { hidden: at === target });
      label.append(Object.assign(document.createElement("input"), { type: "checkbox", id: `column${at}`, value: at, checked: inputs.includes(at) }), name);
      return label;
    }));
  }

  /** What acts on the net is out of reach while there is none. @param {boolean} hasNet */
  function offerNet(hasNet) {
    for (const part of document.querySelectorAll(".bar, .net, .result, #worst, #diagnose")) part.toggleAttribute("inert", !hasNet);
  }
  offerNet(false);

  const drawNet = follower(() => [settingsIn(state), isBuilt()], async () => {
    if (isBuilt()) return;
    const asked = state, [reply, columns] = await Promise.all([ask("page"), state.data === "csv" ? ask("columns") : undefined]);
    if (settingsIn(asked) !== settingsIn(state)) return;
    const focused = document.activeElement?.id ?? "";
    training?.pause();
    training?.close();
    [built, model, table] = [asked, reply.answer, columns?.answer];
    byId("network-fault").textContent = reply.error ?? "";
    if (asked.data === "csv" && !table) byId("network-fault").append(" ", make("button", { onclick: () => byId("file").click() }, "Open the CSV…"));
    offerNet(Boolean(model));
    drawColumns();
    drawControls();
    training = model && showTraining(model, { reach: state.data === "points" ? 1.5 : undefined, changed: adjust });
    if (model) offerNeurons();
    drawLook();
    document.getElementById(focused)?.focus({ preventScroll: true });
  });

  function draw() {
    drawControls();
    drawLook();
    return drawNet();
  }

  /** The rate and the like act on the training as it runs, and do not start it again. @param {object} changes */
  function adjust(changes) {
    built = changed(built, changes);
    change(changes);
  }

  function offerNeurons() {
    layers().forEach((size, layer) => {
      const button = (/** @type {number} */ more) => make("button", {
        id: `neurons${layer}${more}`, ariaLabel: `${more > 0 ? "More" : "Fewer"} neurons in layer ${layer + 1}`,
        disabled: size + more < 1 || size + more > MOST_NEURONS, onclick: () => change({ layers: layers().map((own, at) => (at === layer ? Math.max(1, Math.min(MOST_NEURONS, own + more)) : own)) }),
      }, more > 0 ? "+" : "−");
      byId("columns").children[layer + 1].querySelector("small")?.replaceChildren(button(-1), button(1));
    });
  }

  /** @param {string} topic  @param {() => object} details */
  async function atPresentWeights(topic, details = () => ({})) {
    await draw();
    training?.pause();
    return ask(topic, { weights: [...(training?.moment().weights ?? [])], ...details() });
  }

  /** @param {object} which */
  async function explain(which) {
    const reply = await atPresentWeights("explain_point", () => ({ ...which, memory: training?.trainer?.memory() }));
    const frame = make("iframe", { title: "Backprop for one point" });
    if (reply.error) return showDialog(make("p", { className: "fault" }, reply.error));
    const player = loadPlayer(frame);
    showDialog(frame);
    (await player).renew(reply.answer, "");
    frame.contentWindow?.addEventListener("keydown", ({ key }) => key === "Escape" && closeDialog());
    frame.focus();
  }

  byId("plane").onclick = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map((offset) => offset / byId("plane").clientWidth), tool = byId("tool").value;
    const point = training?.plane.nearest(x, y), [across, up] = training?.plane.at(x, y) ?? [0, 0], placed = state.points.split(";").filter(Boolean);
    if (tool === "explain") return point && explain({ row: point.row, is_held_out: point.rows !== model?.training });
    if (tool !== "remove") return change({ points: [...placed, [across.toFixed(2), up.toFixed(2), tool]].join(";") });
    const apart = placed.map((own) => own.split(",").map(Number)).map(([a, b]) => Math.hypot(a - across, b - up)), least = Math.min(...apart);
    if (least < 0.15 && (placed.length > 1 || state.data !== "points")) change({ points: placed.toSpliced(apart.indexOf(least), 1).join(";") });
  };
  byId("worst").onclick = () => explain({});
  byId("diagnose").onclick = async () => {
    const reply = await atPresentWeights("diagnosis");
    showDialog(make("article", reply.error ? { textContent: reply.error } : { innerHTML: reply.answer }));
  };
  byId("dataset").onchange = () => {
    const data = byId("dataset").value;
    if (data === "upload") {
      drawControls();
      return byId("file").click();
    }
    byId("tool").value = data === "points" ? "0" : "explain";
    addToHistory();
    change({ data, ...NO_OWN_DATA, points: data === "points" ? "-0.5,-0.5,0;0.5,0.5,1" : "", ...kept.get(data) });
  };

  byId("file").onchange = async () => {
    const file = byId("file").files?.[0], bytes = new Uint8Array((await file?.slice(0, MOST_BYTES + 1).arrayBuffer()) ?? []);
    byId("file").value = "";
    if (bytes.length > MOST_BYTES) return void (byId("network-fault").textContent = "A CSV may be 1 MB at most: leave out some rows or columns.");
    const { answer, error } = await ask("table", { content: btoa(bytes.reduce((text, byte) => text + String.fromCharCode(byte), "")) });
    if (error) return void (byId("network-fault").textContent = error);
    await draw();
    // A link that came without its table still has the choice of columns.
    const choices = state.data === "csv" && !table ? {} : NO_OWN_DATA;
    built = {}; // even the same file again clears a complaint about another
    addToHistory();
    change({ data: "csv", ...choices, csv: answer });
  };
  bind("noise", "split", "classes", "activation");
  byId("features").onchange = () => change({ features: ticked("features"), axes: "" });
  byId("target").onchange = () => change({ target: byId("target").value, inputs: "", axes: "" });
  byId("columns-used").onchange = () => change({ inputs: ticked("columns-used").join() || "none", axes: "" });
  byId("headings").onchange = () => change({ headings: Number(byId("headings").checked) });
  byId("zero").onchange = () => change({ zero: Number(byId("zero").checked) });
  byId("reseed").onclick = () => change({ seed: (Number(state.seed) || 0) + 1 });
  byId("deeper").onclick = () => change({ layers: [...layers(), layers().at(-1) ?? 4] });
  byId("shallower").onclick = () => change({ layers: layers().slice(0, -1) });

  return {
    draw,
    pause: () => training?.pause(),
    async script() {
      await draw();
      training?.pause();
      return ask("network_script", { epochs: training?.trainer?.epochs() ?? 0 });
    },
  };
})();
