// Saves a chosen candidate, a confirmed match or typed facts as a new note. `savefold answer` saves the same.
{
  const typed = storedHere("answers");

  for (const form of document.querySelectorAll("form.answer")) {
    const { folder, file } = form.dataset, report = form.lastElementChild, fields = form.querySelectorAll("input,select");
    // A date belongs to its question, and a fact to its name and line.
    const keyOf = (field) => file || `${field.name} ${field.dataset.line || ""}`;
    const valueOf = (field) => field.type === "checkbox" ? "checked" : "value";
    const keep = (field, value) => typed.set({ ...typed.get(), [keyOf(field)]: value || undefined });

    form.onsubmit = async (event) => {
      event.preventDefault();
      const [name, text] = file ? [file, form.querySelector("pre").textContent.replace("YYYY-MM-DD", fields[0]?.value)] : factsNote(fields);
      if (!name) return report.replaceChildren("Fill in a fact first.");
      // One answer to a question is enough, and two would contradict each other.
      for (const button of (form.closest(".choices") || form).querySelectorAll("button")) button.disabled = true;
      const { direct, note } = await saveFile(folder, name, text);
      report.replaceChildren(note);
      // A download can still be lost on its way.
      if (direct) fields.forEach((field) => keep(field));
      delete form.dataset.unkept;
    };

    form.oninput = ({ target }) => {
      keep(target, target[valueOf(target)]);
      form.toggleAttribute("data-unkept", !typed.isKept());
      if (file) return;
      readFact(target);
      form.querySelector("button").disabled = false;
    };

    const before = typed.get();
    for (const field of fields) {
      if (!before[keyOf(field)]) continue;
      field[valueOf(field)] = before[keyOf(field)];
      field.closest("details")?.setAttribute("open", "");
      if (!file) readFact(field);
    }
  }
}
