// Reads the facts that are typed into a form, and writes them as a note.
function readFact(field) {
  const output = field.nextElementSibling, share = "share" in field.dataset, unit = share ? "%" : "";
  if (!output) return;
  const text = field.value.trim(), most = (field.dataset.most || Infinity) * (share ? 100 : 1);
  const { amount, cause } = readAmount(text, share ? [unit] : field.form.dataset.signs.split(" "), 9);
  const fault = cause ? `“${text}” ${cause}.` : amount < 0 || amount > most ? `It must be from 0${most < Infinity ? " to " + most : " up"}.` : "";
  field.setCustomValidity(text && fault);
  // Three decimals would read as thousands.
  const read = fault ? "" : amount.toLocaleString("en", { maximumFractionDigits: 9 }).replace(/\.\d{3}$/, "$&0") + unit;
  field.dataset.value = read.replaceAll(",", "");
  output.value = text && (fault || "Read as " + shownBack(read));
}

// The note's name, unless no fact is given, and its text. A text in JSON's quotes is YAML too, and stays text there.
function factsNote(fields) {
  const facts = {};
  for (const field of fields) {
    const { name, dataset: { line, value = field.value } } = field;
    if (field.type === "checkbox") field.checked && (facts[name] ??= []).push(line);
    else if (value) line ? (facts[name] ??= {})[line] = value : facts[name] = value;
  }
  const names = Object.keys(facts), lines = names.map((name) => `  ${name}: ${JSON.stringify(facts[name])}\n`).join("");
  return [names[0] && `facts-${names[0]}.md`, `---\ntype: facts\nfacts:\n${lines}---\n`];
}
