// Keeps a sheet's answers over a reload, and saves them as a file to hand in.
/* global readAnswer */
{
  const sheet = /** @type {HTMLElement} */ (document.getElementById("sheet"));
  const progress = /** @type {HTMLElement} */ (document.getElementById("progress"));
  const nameField = /** @type {HTMLInputElement | null} */ (document.getElementById("student"));
  const fields = [...sheet.querySelectorAll("input")];
  const blanks = fields.filter((field) => field !== nameField);
  // Local files can share one store, so a sheet's own words keep it apart from any other.
  const place = `gradwalk ${[...sheet.querySelectorAll("h1, h2, .equation, table")].map((part) => part.textContent)}`;
  let isKept = true;

  const answers = () => Object.fromEntries(blanks.map((field) => [field.name, field.value.trim()]));

  /** Marks each answer that is no number, and says how far the student has got. */
  const review = () => {
    // Marking reads 1,250 only beside an answer that must have a decimal comma, as 0,25 must.
    const hasComma = (/** @type {string} */ typed) => /,\d/.test(typed) && !/(^|\D)[1-9]\d{0,2},\d{3}(?!\d)/.test(typed);
    const usesCommas = blanks.some(({ value }) => hasComma(value));
    const problemWith = (/** @type {string} */ typed) =>
      readAnswer(usesCommas || hasComma(typed) ? typed.replaceAll(",", ".") : typed).problem;
    let problem;
    for (const field of blanks) {
      // −, 1/ and (2 are each on their way to a number.
      const endings = field === document.activeElement ? ["", "1", "/1", ")", "1)"] : [""];
      const isInvalid = field.value.trim() !== "" && endings.every((end) => problemWith(field.value + end));
      field.ariaInvalid = String(isInvalid);
      if (isInvalid) problem ??= `“${field.value.trim()}” is not a number, as 0.25 and 1/4 are.`;
    }
    const typed = Object.values(answers()), left = typed.filter(problemWith).length;
    const warning = isKept ? "" : ". A reload will lose them.";
    progress.textContent = problem ?? `${typed.length - left} of ${typed.length} filled in${warning}`;
    return { left, problem };
  };

  /**
   * Shows what is in the store, after putting one field's answer there. Another tab may have this
   * sheet open too, so the store is read again before each change to it.
   * @param {HTMLInputElement} [edited]
   */
  const synchronise = (edited) => {
    let kept = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    const change = edited ? { [edited.name]: edited.value } : {};
    try {
      if (isKept) kept = { ...kept, ...JSON.parse(localStorage.getItem(place) ?? "{}") };
      if (isKept && edited) localStorage.setItem(place, JSON.stringify({ ...kept, ...change }));
    } catch {
      isKept = false; // Some private windows and previews have no store.
    }
    for (const field of fields) {
      const typed = change[field.name] ?? kept[field.name];
      if (field.value !== typed) field.value = typed;
    }
    return review();
  };

  for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, () => synchronise());
  fields.forEach((field, index) => {
    field.addEventListener("input", () => synchronise(field));
    field.addEventListener("blur", review);
    field.addEventListener("keydown", ({ key }) => key === "Enter" && fields[index + 1]?.focus());
  });
  synchronise();

  document.getElementById("save")?.addEventListener("click", () => {
    const { left, problem } = synchronise(), { set, number } = sheet.dataset;
    const student = nameField?.value ?? sheet.dataset.student ?? "";
    const text = JSON.stringify({ gradwalk: 1, set, sheet: Number(number), student, saved: new Date().toISOString(), answers: answers() }, null, 1);
    const words = `answers ${set} ${student}`.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    link.download = `${words.join("-").slice(0, 60)}.json`;
    link.click();
    const next = problem ?? "Now hand in the file from your downloads.";
    progress.textContent = left ? `Saved, with ${left} still to do. ${next}` : next;
  });
}
