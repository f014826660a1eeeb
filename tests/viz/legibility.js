// What a reader would find wrong with the text of the page that is showing.
(/** @type {{least: number, script: number, arithmetic: number}} */ sizes) => {
  const faults = [], boxes = [], range = document.createRange();
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, words = node.textContent.trim();
    if (!words || !parent.checkVisibility({ visibilityProperty: true }) || parent.closest('[style*="display: none"], option')) continue;
    range.selectNodeContents(node);
    const font = (element) => parseFloat(getComputedStyle(element).fontSize);
    const line = parent.closest("text"), size = font(parent) * (line?.getScreenCTM().a ?? 1);
    const isScript = line ? font(parent) < font(line) : parent.closest("sub, sup, .scripts");
    const isArithmetic = parent.closest(".equation") && !parent.closest("small");
    if (size < (isScript ? sizes.script : isArithmetic ? sizes.arithmetic : sizes.least) - 0.05) faults.push(`${words} is ${size} px`);
    const frame = (parent.closest("#stage, #panel") ?? document.documentElement).getBoundingClientRect();
    for (const { left, right, top, bottom } of range.getClientRects()) {
      const blank = (bottom - top) * 0.22; // above and below the letters
      const box = { left: left + 0.5, right: right - 0.5, top: top + blank, bottom: bottom - blank, words, line };
      const isCut = box.left < frame.left || box.right > Math.min(frame.right, innerWidth) || box.top < frame.top || box.bottom > Math.min(frame.bottom, innerHeight);
      if (isCut) faults.push(`${words} is cut off`);
      const under = boxes.find((other) => (!line || other.line !== line) && other.left < box.right && box.left < other.right && other.top < box.bottom && box.top < other.bottom);
      if (under) faults.push(`${words} overlaps ${under.words}`);
      boxes.push(box);
    }
  }
  return boxes.length > 5 ? faults : ["there is hardly any text"];
};
