// The two views, and what they share.
/* exported showDialog */

const VIEWS = { formula: formulaView, network: networkView };
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const viewName = () => (state.view === "network" ? "network" : "formula");

/** @param {HTMLElement} content */
function showDialog(content) {
  byId("content").replaceChildren(content);
  dialog.showModal();
}

function openView() {
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== viewName();
    byId(`${name}-tab`).ariaPressed = String(name === viewName());
  }
  VIEWS[viewName()].open();
}

/** @param {HTMLElement} button  @param {string} text */
async function copy(button, text) {
  const words = button.textContent;
  await navigator.clipboard.writeText(text);
  if (words !== (button.textContent = "Copied")) setTimeout(() => (button.textContent = words), 1500);
}

for (const view of Object.keys(VIEWS)) {
  byId(`${view}-tab`).onclick = () => {
    VIEWS[viewName()].close();
    change({ view });
    openView();
  };
}
byId("python").onclick = async () => {
  const { answer, error } = await VIEWS[viewName()].script(), button = make("button", { onclick: () => copy(button, answer) }, "Copy");
  showDialog(make("div", { className: "script" }, make("pre", { tabIndex: 0 }, answer ?? error), button));
};
byId("share").hidden = setup.way === "widget" || !navigator.clipboard;
byId("share").onclick = () => copy(byId("share"), link());
byId("dismiss").onclick = () => dialog.close();
(window.onhashchange = () => [readAddress(), openView()])();
