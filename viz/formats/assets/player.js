// Shows one frame at a time. Every number and sentence is already in the page.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const { labels, pause, questions } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#stage > svg"), view = viewport(svg);
const timed = all("[data-start]"), nodes = all("[data-node]"), wires = all("[data-tail]");
const captions = all(".caption"), cards = all(".card"), last = labels.length - 1;
let frame = 0, timer = null, chosen = null, waiting = null;
let unanswered = []; // the frames that practice mode will not show yet

function show(wanted) {
  wanted = Math.max(0, Math.min(last, wanted));
  waiting = wanted >= unanswered[0] ? unanswered[0] : null;
  frame = waiting === null ? wanted : waiting - 1;
  const shown = timed.filter((group) => {
    const visible = group.dataset.start <= frame && frame < group.dataset.stop;
    group.style.display = visible ? "" : "none";
    return visible;
  });
  captions.forEach((caption, index) => { caption.hidden = index !== frame; });
  byId("scrubber").value = frame + 1;
  byId("scrubber").setAttribute("aria-valuetext", labels[frame]);
  byId("link").textContent = labels[frame];
  byId("link").hash = `step=${frame + 1}`;
  byId("back").setAttribute("aria-disabled", frame === 0);
  byId("next").setAttribute("aria-disabled", frame === last);
  if (window === top) history.replaceState(null, "", byId("link").hash);
  if (frame === last || waiting !== null) play(false);
  choose(null);
  const asked = ask(questions[waiting]);
  view.follow(asked ?? shown.find((group) => group.dataset.lit === "box"));
}

function go(wanted) { play(false); show(wanted); }

function play(on) {
  clearInterval(timer);
  timer = on ? setInterval(() => show(frame + 1), pause) : null;
  byId("play").textContent = on ? "Pause" : "Play";
  if (on) show(frame === last ? 0 : frame + 1);
}

function say(message, right = false) {
  byId("hint").textContent = message;
  byId("hint").className = right ? "right" : "";
}

function ask(question) {
  const wasAsking = !byId("question").hidden;
  byId("question").hidden = !question;
  nodes.forEach((node, index) => node.classList.toggle("asked", index === question?.node));
  say("");
  if (!question) return void (wasAsking && byId("next").focus());
  byId("ask").textContent = question.ask;
  byId("answer").value = "";
  byId("answer").focus();
  return nodes[question.node];
}

function choose(index) {
  if (index !== null && unanswered.length) return say("The paths would give the answers away. Finish the practice first.");
  chosen = index === chosen ? null : index;
  const reached = new Set([chosen]);
  for (const wire of wires.toReversed()) { // they are listed from the output back
    const onPath = reached.has(Number(wire.dataset.tail));
    if (onPath) reached.add(Number(wire.dataset.head));
    wire.classList.toggle("on-path", onPath);
  }
  svg.classList.toggle("choosing", chosen !== null);
  nodes.forEach((node, i) => node.classList.toggle("chosen", i === chosen));
  cards.forEach((card, i) => { card.hidden = i !== chosen; });
  cards[chosen]?.scrollIntoView({ block: "nearest" });
}

nodes.forEach((node, index) => {
  Object.assign(node, { tabIndex: 0, role: "button", ariaLabel: `Paths from ${node.dataset.name}` });
  node.addEventListener("click", () => view.wasDragged() || choose(index));
  node.addEventListener("focus", () => node.matches(":focus-visible") && view.follow(node));
  node.addEventListener("keydown", (event) => event.key === "Enter" && choose(index));
});

const clicks = {
  back: () => go(frame - 1),
  next: () => go(frame + 1),
  play: () => play(!timer),
  "zoom-in": () => view.zoom(1.3),
  "zoom-out": () => view.zoom(1 / 1.3),
  fit: view.fit,
  link: (event) => window !== top && event.preventDefault(),
  reveal: () => go(unanswered.shift()),
  practice() {
    const on = byId("practice").ariaPressed !== "true", asked = Object.keys(questions).map(Number);
    byId("practice").ariaPressed = on;
    unanswered = on ? asked : [];
    go(frame);
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
byId("scrubber").addEventListener("input", (event) => go(event.target.value - 1));
byId("question").addEventListener("submit", (event) => {
  event.preventDefault();
  const hint = judge(questions[waiting], byId("answer").value);
  if (!hint) clicks.reveal();
  say(hint || "Right.", !hint);
});

const keys = {
  ArrowRight: clicks.next, PageDown: clicks.next, ArrowLeft: clicks.back, PageUp: clicks.back,
  Home: () => go(0), End: () => go(last), " ": clicks.play, Escape: () => choose(null),
  "+": clicks["zoom-in"], "=": clicks["zoom-in"], "-": clicks["zoom-out"], 0: view.fit,
};
const nudges = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
document.addEventListener("keydown", (event) => {
  const taken = event.target.id === "answer" || (event.key === " " && event.target.matches("button"));
  if (taken || event.ctrlKey || event.metaKey || event.altKey) return;
  const nudge = event.shiftKey && nudges[event.key];
  if (nudge) view.pan(...nudge);
  else if (event.key in keys) keys[event.key]();
  else return;
  event.preventDefault();
});

const linked = () => go(Number(location.hash.match(/step=(\d+)/)?.[1] ?? 1) - 1);
window.addEventListener("hashchange", linked);
linked();
