// Pan and zoom, by moving the picture's viewBox.
function viewport(svg) {
  const [, , fullWidth, fullHeight] = svg.getAttribute("viewBox").split(" ").map(Number);
  const LEGIBLE = 0.72, LARGEST_FIT = 2.4;
  const pointers = new Map();
  let view = null; // { x, y, scale } around the middle, or null while the whole picture is fitted
  let leftToUs = true; // until the reader zooms for themselves
  let dragged = 0;

  const fitScale = () => Math.min(svg.clientWidth / fullWidth, svg.clientHeight / fullHeight, LARGEST_FIT);
  const current = () => view ?? { x: fullWidth / 2, y: fullHeight / 2, scale: fitScale() };
  const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

  function set(next) {
    view = next && { x: clamp(next.x, 0, fullWidth), y: clamp(next.y, 0, fullHeight), scale: next.scale };
    const { x, y, scale } = current();
    const width = svg.clientWidth / scale, height = svg.clientHeight / scale;
    if (scale > 0) svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  }

  function offset(clientX, clientY) {
    const box = svg.getBoundingClientRect();
    return [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
  }

  function zoom(factor, [dx, dy] = [0, 0]) {
    const { x, y, scale } = current();
    const next = clamp(scale * factor, fitScale() / 2, 8), shift = 1 / scale - 1 / next;
    leftToUs = false;
    set({ x: x + dx * shift, y: y + dy * shift, scale: next });
  }

  function pan(dx, dy) {
    const { x, y, scale } = current();
    set({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  // Keep an element in sight. Where the whole picture would be too small to read, zoom to it.
  function follow(element) {
    if (!element) return leftToUs && set(null);
    const box = element.getBoundingClientRect(), { x, y, scale } = current();
    const [dx, dy] = offset(box.left + box.width / 2, box.top + box.height / 2);
    const tooSmall = leftToUs && !view && scale < 0.55;
    const outside = Math.abs(dx) > (svg.clientWidth - box.width) / 2 || Math.abs(dy) > (svg.clientHeight - box.height) / 2;
    if (!tooSmall && !(view && outside)) return;
    const next = tooSmall ? LEGIBLE : scale;
    const within = (middle, full, seen) => (seen > full ? full / 2 : clamp(middle, seen / 2, full - seen / 2));
    set({
      x: within(x + dx / scale, fullWidth, svg.clientWidth / next),
      y: within(y + dy / scale, fullHeight, svg.clientHeight / next),
      scale: next,
    });
  }

  svg.addEventListener("wheel", (event) => {
    if (window !== top && !event.ctrlKey) return; // in a notebook the wheel scrolls the page
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), offset(event.clientX, event.clientY));
  }, { passive: false });
  svg.addEventListener("pointerdown", (event) => { pointers.set(event.pointerId, event); dragged = 0; });
  for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
    svg.addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  svg.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    dragged += apart(event, before);
    if (other) zoom(apart(event, other) / apart(before, other) || 1, offset(other.clientX, other.clientY));
    else if (dragged > 4) pan(event.clientX - before.clientX, event.clientY - before.clientY);
    pointers.set(event.pointerId, event);
  });
  new ResizeObserver(() => set(view)).observe(svg.parentElement);
  set(null);

  return { zoom, pan, follow, fit() { leftToUs = false; set(null); }, wasDragged: () => dragged > 4 };
}
