// Reads a typed answer, and looks it up among the answers that Python has worked out.
/* exported judge */

/**
 * @typedef {object} Question
 * @property {string} written  what is asked for, as HTML
 * @property {number} node
 * @property {number[]} sure  the roundings of each right answer
 * @property {[number, number][]} right  each with its tolerance
 * @property {[number, number, string, string][]} slips  each also with its kind, and its hint as HTML
 * @property {string} otherwise  the hint for any other answer
 */

/** @param {string} typed */
function readAnswer(typed) {
  const text = typed.replace(/.*[=≈]/, "").replace(/[¼-¾⅐-⅞]/g, " $&").replace(/[⁰¹²³⁴-⁹⁻]/g, "^").normalize("NFKC")
    .replace(/[−–—‐‑‒]/g, "-").replace(/[⁄∕÷]/g, "/").replace(/[\u200b\ufeff]/g, "").trim();
  if (/\d,\d/.test(text)) return { problem: "Write decimals with a point, as in 0.25." };
  const bare = (/** @type {string} */ part) => part.trim().replace(/^\(([^()]*)\)$/, "$1").trim();
  const isNumber = /^[-+]?\s*(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
  const parts = bare(text).split("/").map(bare);
  const [top, bottom = 1] = parts.map((part) => (isNumber.test(part) ? Number(part.replace(/\s/g, "")) : NaN));
  const value = parts.length <= 2 ? top / bottom : NaN;
  return Number.isFinite(value) ? { value } : { problem: "Type a number, such as 0.25, 1/4 or −0.5." };
}

/**
 * The hint, which is empty for a right answer. The rule is that of `is_right` in mistakes.py.
 * @param {Question} question
 * @param {string} typed
 */
function judge(question, typed) {
  const { value, problem } = readAnswer(typed);
  if (value === undefined) return problem;
  const isGiven = (/** @type {number} */ number) => Math.abs(value - number) <= 1e-9 * Math.abs(number);
  if (question.sure.some(isGiven)) return "";
  /** @type {<T extends [number, number, ...string[]]>(answers: T[]) => T[]} */
  const near = (answers) => answers.filter(([number, tolerance]) => Math.abs(value - number) <= tolerance);
  const nearest = (/** @type {[number, ...unknown[]][]} */ answers) => Math.min(...answers.map(([number]) => Math.abs(value - number)));
  const right = near(question.right), slips = near(question.slips);
  if (right.length && nearest(right) * (1 - 1e-9) <= nearest(slips)) return "";
  if (!slips.length) return `Not yet. ${question.otherwise}`;
  slips.sort(([a], [b]) => Number(isGiven(b)) - Number(isGiven(a)));
  const rival = slips.find(([, , kind]) => kind !== slips[0][2]);
  return slips[0][3] + (rival ? ` Or else: ${rival[3]}` : "");
}
