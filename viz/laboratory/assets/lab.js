// The two views, and what they share.
/* exported drawLab, showDialog, closeDialog */

const VIEWS = { formula: formulaView, network: networkView };
const LONGEST_SAFE_LINK = 8000; // characters, which RFC 9110 asks every program to keep
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("dialog"));
const viewName = () => (state.view === "network" ? "network" : "formula");
let isClosing = false;

function drawLab() {
  for (const [name, view] of Object.entries(VIEWS)) {
    byId(`${name}-view`).hidden = name !== viewName();
    byId(`${name}-tab`).ariaPressed = String(name === viewName());
    if (name !== viewName()) view.pause();
  }
  VIEWS[viewName()].draw();
}

/** It has a place of its own in the history, so that Back closes it and changes nothing else. @param {HTMLElement} content */
function showDialog(content) {
  if (!dialog.open) addToHistory();
  byId("content").replaceChildren(content);
  dialog.showModal();
  isClosing = false;
}

function closeDialog() {
  if (!HAS_ADDRESS) dialog.close();
  else if (!isClosing) history.back();
  isClosing = true;
}

/** @param {string} text  @param {string} words */
function toCopy(text, words = "") {
  const whole = make("pre", { tabIndex: 0 }, text);
  const button = make("button", { onclick: () => copy(button, text).catch(() => getSelection()?.selectAllChildren(whole)) }, "Copy");
  return make("div", { className: "script" }, make("p", {}, words), whole, button);
}

/** It fails on plain http, where a page has no clipboard. @param {HTMLElement} button  @param {string} text */
async function copy(button, text) {
  await navigator.clipboard.writeText(text);
  const words = button.textContent;
  if (words !== (button.textContent = "Copied")) setTimeout(() => (button.textContent = words), 1500);
}

for (const view of Object.keys(VIEWS)) byId(`${view}-tab`).onclick = () => change({ view });
byId("python").onclick = async () => {
  const { answer, error } = await VIEWS[viewName()].script();
  showDialog(toCopy(answer ?? error));
};
byId("share").hidden = !HAS_ADDRESS;
byId("share").onclick = () => {
  const whole = link();
  if (whole.length <= LONGEST_SAFE_LINK) return copy(byId("share"), whole).catch(() => showDialog(toCopy(whole)));
  const long = toCopy(whole, `The whole link has ${whole.length.toLocaleString("en")} characters. It works on a web page, but mail or chat may cut it short.`);
  const short = state.csv ? [toCopy(link({ csv: "" }), "Hand out this link with the CSV itself. It holds every setting, and asks for the file.")] : [];
  showDialog(make("div", { className: "links" }, ...short, long));
};
byId("dismiss").onclick = closeDialog;
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closeDialog();
});
window.onpopstate = () => {
  dialog.close();
  readAddress();
};
readAddress();
