// The three ways from the page to the lab's Python.
/* exported setup, ask */

/**
 * @typedef {object} Setup
 * @property {"server" | "worker" | "widget"} way
 * @property {string} player  a page with no walkthrough in it yet
 * @property {string} [runtime]  where Pyodide is
 * @property {string} [version]
 * @property {Record<string, string>} [start]  the first state
 * @property {boolean} [isFunction]  whether the formula is the user's own Python
 *
 * @typedef {number | number[] | number[][]} Numbers
 * @typedef {{answer?: any, error?: string, position?: number, inputs?: Record<string, Numbers> | null}} Reply
 */

/** @type {Setup} */
const setup = JSON.parse(byId("data").textContent ?? "");

/** @type {(text: string) => Promise<string>} */
const send = (() => {
  const failed = (/** @type {string} */ error) => JSON.stringify({ error });
  if (setup.way === "server") {
    return (body) => fetch(location.pathname, { method: "POST", body }).then(
      (response) => (response.ok ? response.text() : failed(`The lab refused this: ${response.statusText}`)),
      () => failed("The lab has stopped: run gradwalk lab again"),
    );
  }
  /** @type {Map<number, (text: string) => void>} */
  const waiting = new Map();
  let count = 0;
  /** @param {{id: number, text: string, progress?: number}} message */
  function hear({ id, text, progress }) {
    if (progress !== undefined) return void byId("progress").setAttribute("value", String(progress));
    byId("loading").hidden = true;
    waiting.get(id)?.(text);
    waiting.delete(id);
  }
  /** @type {(message: object) => unknown} */
  let post = (detail) => frameElement?.dispatchEvent(new CustomEvent("question", { detail }));
  frameElement?.addEventListener("answer", (event) => hear(/** @type {CustomEvent} */ (event).detail));
  /** Every question gets this for an answer, now and later. @param {string} error */
  function giveUp(error) {
    post = () => [...waiting.keys()].forEach((id) => hear({ id, text: failed(error) }));
    post({});
  }
  if (setup.way === "worker" && location.protocol === "file:") {
    giveUp("A browser cannot start Python from a file. Put this folder on a web host, or run python -m http.server in it.");
  } else if (setup.way === "worker") {
    const worker = new Worker(`worker.js?${new URLSearchParams({ runtime: setup.runtime ?? "", version: setup.version ?? "" })}`, { type: "module" });
    worker.onmessage = (event) => hear(event.data);
    worker.onerror = () => giveUp("Python could not start. The host must have worker.js, and serve .js and .mjs files as text/javascript.");
    post = (message) => worker.postMessage(message);
    byId("loading").hidden = false;
  }
  return (text) => new Promise((resolve) => {
    waiting.set(++count, resolve);
    post({ id: count, text });
  });
})();

/** The table is by far the largest part of the state, so it goes only where it is used. @param {string} topic  @param {object} details  @returns {Promise<Reply>} */
async function ask(topic, details = {}) {
  const csv = state.view === "network" && topic !== "table" ? state.csv : "";
  return JSON.parse(await send(JSON.stringify({ topic, state: { ...state, csv }, details })));
}
