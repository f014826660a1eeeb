// The network view: the training page, with the data and the net to choose.
/* exported networkView */

const networkView = (() => {
  const MOST_LAYERS = 6, MOST_NEURONS = 8, MOST_BYTES = 300_000;
  const features = [...byId("features").querySelectorAll("input")];
  const layers = () => state.layers.split(",").filter(Boolean).map(Number);
  /** @type {ReturnType<typeof showTraining> | undefined} */
  let training;
  /** @type {Model | undefined} */
  let model;
  /** @type {Map<string, Record<string, string>>} */
  const kept = new Map(); // the user's own points and table, while other data is shown

  /** @param {Record<string, unknown>} changes */
  function set(changes) {
    change(changes);
    showState();
    rebuild();
  }

  function showState() {
    for (const name of ["noise", "split", "classes", "activation"]) byId(name).value = state[name];
    byId("own-csv").hidden = !state.csv && !kept.get("csv")?.csv;
    for (const box of features) box.checked = state.features.split(",").includes(box.value);
    const isOwn = ["csv", "points"].includes(state.data), hasPoints = !["csv", "plane", "hills", "curve"].includes(state.data);
    [byId("dataset").value, byId("zero").checked, byId("depth").textContent] = [state.data, state.zero === "1", String(layers().length)];
    [byId("noise").disabled, byId("split").disabled] = [isOwn, state.data === "points"];
    byId("classes").disabled = !["blobs", "spirals"].includes(state.data);
    byId("features").disabled = ["csv", "curve"].includes(state.data);
    [byId("shallower").disabled, byId("deeper").disabled] = [!layers().length, layers().length >= MOST_LAYERS];
    if ((byId("tool").disabled = !hasPoints)) byId("tool").value = "explain";
  }

  /** What acts on the net is out of reach while there is none. @param {boolean} hasNet */
  function offerNet(hasNet) {
    for (const part of document.querySelectorAll(".bar, .net, .result, #worst, #diagnose")) part.toggleAttribute("inert", !hasNet);
  }
  offerNet(false);

  const rebuild = latest(async () => {
    const reply = await ask("page"), focused = document.activeElement?.id ?? "";
    training?.pause();
    byId("network-fault").textContent = reply.error ?? "";
    offerNet(!reply.error);
    if (reply.error) return;
    training?.close();
    training = showTraining((model = reply.answer), { reach: state.data === "points" ? 1.5 : undefined, changed: change });
    layers().forEach((size, layer) => {
      const button = (/** @type {number} */ more) => make("button", {
        id: `neurons${layer}${more}`, ariaLabel: `${more > 0 ? "More" : "Fewer"} neurons in layer ${layer + 1}`,
        disabled: size + more < 1 || size + more > MOST_NEURONS, onclick: () => set({ layers: layers().with(layer, Math.max(1, Math.min(MOST_NEURONS, layers()[layer] + more))) }),
      }, more > 0 ? "+" : "−");
      byId("columns").children[layer + 1].querySelector("small")?.replaceChildren(button(-1), button(1));
    });
    if (focused.startsWith("neurons")) byId(focused).focus();
  });

  /** @param {string} topic  @param {object} details */
  function atPresentWeights(topic, details = {}) {
    training?.pause();
    return ask(topic, { weights: [...(training?.moment().weights ?? [])], ...details });
  }

  /** @param {object} which */
  async function explain(which) {
    const reply = await atPresentWeights("explain_point", which), frame = make("iframe", { title: "Backprop for one point" });
    if (reply.error) return showDialog(make("p", { className: "fault" }, reply.error));
    const player = loadPlayer(frame);
    showDialog(frame);
    (await player).renew(reply.answer, "");
    frame.contentWindow?.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
    frame.focus();
  }

  byId("plane").onclick = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map((offset) => offset / byId("plane").clientWidth), tool = byId("tool").value;
    const point = training?.plane.nearest(x, y), [across, up] = training?.plane.at(x, y) ?? [0, 0], placed = state.points.split(";").filter(Boolean);
    if (tool === "explain") return point && explain({ row: point.row, is_held_out: point.rows !== model?.training });
    if (tool !== "remove") return set({ points: [...placed, [across.toFixed(2), up.toFixed(2), tool]].join(";") });
    const apart = placed.map((own) => own.split(",").map(Number)).map(([a, b]) => Math.hypot(a - across, b - up)), least = Math.min(...apart);
    if (least < 0.15 && (placed.length > 1 || state.data !== "points")) set({ points: placed.toSpliced(apart.indexOf(least), 1).join(";") });
  };
  byId("worst").onclick = () => explain({});
  byId("diagnose").onclick = async () => {
    const reply = await atPresentWeights("diagnosis");
    showDialog(make("article", reply.error ? { textContent: reply.error } : { innerHTML: reply.answer }));
  };
  byId("dataset").onchange = () => {
    const data = byId("dataset").value;
    if (data === "upload") return [showState(), byId("file").click()];
    byId("tool").value = data === "points" ? "0" : "explain";
    switchTo({ data, csv: "", points: data === "points" ? "-0.5,-0.5,0;0.5,0.5,1" : "", ...kept.get(data) });
  };

  /** @param {Record<string, string>} changes */
  function switchTo(changes) {
    kept.set(state.data, { points: state.points, csv: state.csv });
    if (setup.way !== "widget") for (const way of /** @type {const} */ (["replaceState", "pushState"])) history[way](null, "", link()); // so that Back undoes it
    set(changes);
  }

  byId("file").onchange = async () => {
    const file = byId("file").files?.[0], bytes = new Uint8Array((await file?.slice(0, MOST_BYTES + 1).arrayBuffer()) ?? []);
    byId("file").value = "";
    if (bytes.length > MOST_BYTES) return void (byId("network-fault").textContent = "The CSV goes in the address, so it may be 300 kB at most.");
    const { answer, error } = await ask("table", { content: bytes.reduce((hex, byte) => hex + byte.toString(16).padStart(2, "0"), "") });
    if (error) byId("network-fault").textContent = error;
    else switchTo({ data: "csv", points: "", csv: answer });
  };
  for (const name of ["noise", "split", "classes", "activation"]) byId(name).onchange = () => set({ [name]: byId(name).value });
  byId("features").onchange = () => set({ features: features.filter((box) => box.checked).map((box) => box.value) });
  byId("zero").onchange = () => set({ zero: Number(byId("zero").checked) });
  byId("reseed").onclick = () => set({ seed: (Number(state.seed) || 0) + 1 });
  byId("deeper").onclick = () => set({ layers: [...layers(), layers().at(-1) ?? 4] });
  byId("shallower").onclick = () => set({ layers: layers().slice(0, -1) });

  let built = ""; // so that a look at the other view loses no training
  const key = () => JSON.stringify({ ...state, view: "", formula: "", at: "", along: "", pace: "", place: "" });
  return {
    open: () => key() === built || set({}),
    close() {
      training?.pause();
      built = training ? key() : "";
    },
    script() {
      training?.pause();
      return ask("network_script", { epochs: training?.trainer?.epochs() ?? 0 });
    },
  };
})();
