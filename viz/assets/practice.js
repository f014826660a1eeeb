// Reads a typed answer, and looks it up among the answers that Python has worked out.
function readAnswer(typed) {
  const text = typed.replace(/[¼½¾]/g, " $&").normalize("NFKC").replace(/[−–—]/g, "-").replace(/⁄/g, "/").trim();
  if (/\d,\d/.test(text)) return { problem: "Write decimals with a point, as in 0.25." };
  const number = String.raw`(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
  const parts = text.match(new RegExp(String.raw`^([-+]?)\s*(${number})(?:\s*/\s*([-+]?${number}))?$`, "i"));
  const value = parts ? Number(parts[1] + parts[2]) / Number(parts[3] ?? 1) : NaN;
  return Number.isFinite(value) ? { value } : { problem: "Type a number, such as 0.25, 1/4 or −0.5." };
}

function judge(question, typed) {
  const { value, problem } = readAnswer(typed);
  if (problem) return problem;
  let nearest = Infinity, verdict = `Not yet. ${question.otherwise}`;
  for (const [number, tolerance, hint] of question.answers) {
    const distance = Math.abs(value - number);
    if (distance <= tolerance && distance < nearest - 1e-12) [nearest, verdict] = [distance, hint];
  }
  return verdict; // empty for the right answer
}
