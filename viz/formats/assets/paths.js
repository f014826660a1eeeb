// What can be clicked in a picture: a node for its paths, and a group to open or close it.
/* exported clickable, lightPaths */

/** @typedef {[string, number[]]} Card  a node's paths as HTML, and the nodes that use it */

/**
 * The picture is one stop for the Tab key. Within it, ↑ and ↓ go from shape to shape.
 * @param {SVGSVGElement} svg
 * @param {(shape: SVGGElement) => void} act
 * @param {(shape: SVGGElement) => void} reveal
 */
function clickable(svg, act, reveal) {
  const shapes = /** @type {SVGGElement[]} */ ([...svg.querySelectorAll("[data-node], [data-open], [data-close]")]);
  const first = shapes.find((shape) => !shape.dataset.state);
  shapes.forEach((shape) => {
    const verb = shape.dataset.node ? "Paths from" : shape.dataset.open ? "Open" : "Close";
    shape.setAttribute("role", "button");
    shape.setAttribute("aria-label", `${verb} ${shape.dataset.name}`);
    shape.setAttribute("tabindex", shape === first ? "0" : "-1");
    shape.addEventListener("focus", () => shape.matches(":focus-visible") && reveal(shape));
    shape.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.shiftKey || (!step && event.key !== "Enter")) return;
      event.stopPropagation();
      event.preventDefault();
      if (!step) {
        act(shape);
        // Another view has taken this one's place, and with it the focus.
        if (document.activeElement === document.body) /** @type {SVGGElement | null} */ (document.querySelector("#stage [tabindex='0']"))?.focus();
        return;
      }
      // A vector's entry is two numbers, and either may be yet to appear.
      const stops = shapes.filter((other) => other === shape || (other.style.display !== "none" && (other.dataset.state ?? "value") === "value"));
      stops.at((stops.indexOf(shape) + step) % stops.length)?.focus();
    });
  });
  svg.addEventListener("mousedown", (event) => event.detail < 2 && event.preventDefault()); // no focus ring
  svg.addEventListener("click", ({ clientX: x, clientY: y }) => {
    // A shape's text lies over it, and an open group is clicked on its title.
    const hit = shapes.findLast((shape) => {
      const box = shape.getBoundingClientRect(), title = 32 * (svg.getScreenCTM()?.a ?? 1);
      const isOnFrame = y < box.top + title || Math.min(x - box.left, box.right - x, box.bottom - y) < 6;
      return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom && (!shape.dataset.close || isOnFrame);
    });
    if (hit) act(hit);
  });
}

/**
 * @param {SVGSVGElement} svg
 * @param {Card[]} cards  by node
 * @param {number | null} start
 */
function lightPaths(svg, cards, start) {
  const reached = new Set([start]);
  for (const node of reached) for (const user of cards[node ?? -1]?.[1] ?? []) reached.add(user);
  for (const wire of svg.querySelectorAll(start === null ? ".on-path" : "[data-tails]")) {
    /** @type {number[]} */
    const tails = JSON.parse(wire.getAttribute("data-tails") ?? "");
    wire.classList.toggle("on-path", tails.some((tail) => reached.has(tail)));
  }
  for (const node of svg.querySelectorAll("[data-node]")) {
    node.classList.toggle("chosen", Number(node.getAttribute("data-node")) === start);
  }
  svg.classList.toggle("choosing", start !== null);
}
