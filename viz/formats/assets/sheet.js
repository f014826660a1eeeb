// Keeps a sheet's answers over a reload, and saves them as a file to hand in.
{
  const sheet = /** @type {HTMLElement} */ (document.getElementById("sheet"));
  const progress = /** @type {HTMLElement} */ (document.getElementById("progress"));
  const nameField = /** @type {HTMLInputElement | null} */ (document.getElementById("student"));
  const fields = [...sheet.querySelectorAll("input")];
  const blanks = fields.filter((field) => field !== nameField);
  // Local files can share one store, so a sheet's own words keep it apart from any other.
  const place = `gradwalk ${[...sheet.querySelectorAll("h1, h2, table")].map((part) => part.textContent)}`;
  let isKept = true;

  const answers = () => Object.fromEntries(blanks.map((field) => [field.name, field.value.trim()]));

  const showProgress = () => {
    const typed = Object.values(answers());
    const warning = isKept ? "" : ". A reload will lose them.";
    progress.textContent = `${typed.filter(Boolean).length} of ${typed.length} filled in${warning}`;
  };

  /** @param {() => void} use */
  const withStore = (use) => {
    try {
      use();
    } catch {
      isKept = false; // as in some private windows and previews
    }
    showProgress();
  };

  withStore(() => {
    // A quick reload can outrun the store, but not the tab's own history.
    const kept = history.state ?? JSON.parse(localStorage.getItem(place) ?? "{}");
    for (const field of fields) field.value = kept[field.name] ?? "";
  });

  fields.forEach((field, index) => {
    field.addEventListener("input", () => {
      for (const twin of blanks) if (twin !== field && twin.name === field.name) twin.value = field.value;
      const typed = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
      withStore(() => {
        localStorage.setItem(place, JSON.stringify(typed));
        history.replaceState(typed, "");
      });
    });
    field.addEventListener("keydown", ({ key }) => key === "Enter" && fields[index + 1]?.focus());
  });

  document.getElementById("save")?.addEventListener("click", () => {
    const { set, number } = sheet.dataset;
    const student = nameField?.value ?? sheet.dataset.student ?? "";
    const text = JSON.stringify({ gradwalk: 1, set, sheet: Number(number), student, answers: answers() }, null, 1);
    const words = `answers ${set} ${student}`.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    link.download = `${words.join("-").slice(0, 60)}.json`;
    link.click();
    const empty = Object.values(answers()).filter((answer) => !answer).length;
    progress.textContent = `${empty ? `Saved, with ${empty} left empty. ` : ""}Now hand in the file from your downloads.`;
  });
}
