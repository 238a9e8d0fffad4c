// Saves a chosen candidate, a confirmed match or typed facts as a new note. `savefold answer` saves the same.
(() => {
  // A text in JSON's quotes is YAML too, and stays text there.
  function factsIn(form) {
    const facts = {};
    for (const field of form.querySelectorAll("[name]")) {
      const { name, dataset: { line, value = field.value } } = field;
      if (field.type === "checkbox") field.checked && (facts[name] ??= []).push(value);
      else if (value) line ? (facts[name] ??= {})[line] = value : facts[name] = value;
    }
    return facts;
  }

  function readFact(field) {
    const share = "share" in field.dataset, most = Number(field.dataset.most || Infinity) * (share ? 100 : 1);
    const text = field.value.trim(), { amount, cause } = readAmount(text, share ? ["%"] : field.form.dataset.signs.split(" "), 9);
    const fault = cause ? `“${text}” ${cause}.` : amount < 0 || amount > most ? `It must be from 0${most < Infinity ? " to " + most : " up"}.` : "";
    field.setCustomValidity(text && fault);
    // Three decimals would read as thousands.
    const written = fault ? "" : amount.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 9 }).replace(/\.\d{3}$/, "$&0");
    field.dataset.value = written && written + (share ? "%" : "");
    field.nextElementSibling.value = text && (fault || `Read as ${field.dataset.value}`);
  }

  async function save(form) {
    const { folder, file } = form.dataset, facts = factsIn(form), names = Object.keys(facts), report = form.lastElementChild;
    if (!file && !names.length) return report.replaceChildren("Fill in a fact first.");
    const lines = names.map((name) => `  ${name}: ${JSON.stringify(facts[name])}\n`).join("");
    const text = file ? form.querySelector("pre").textContent.replace("YYYY-MM-DD", form.querySelector("[type=date]")?.value) : `---\ntype: facts\nfacts:\n${lines}---\n`;
    // One answer to a question is enough, and two would contradict each other.
    for (const button of (form.closest(".choices") || form).querySelectorAll("button")) button.disabled = true;
    report.replaceChildren((await saveFile(folder, file || `facts-${names[0]}.md`, text)).note);
    delete form.dataset.unkept;
  }

  for (const form of document.querySelectorAll("form.answer")) {
    form.onsubmit = (event) => { event.preventDefault(); save(form); };
    form.oninput = ({ target }) => {
      if (target.nextElementSibling?.matches("output")) readFact(target);
      if (!form.dataset.file) form.querySelector("button").disabled = false;
      form.dataset.unkept = ""; // A served page does not reload under it.
    };
  }
})();
