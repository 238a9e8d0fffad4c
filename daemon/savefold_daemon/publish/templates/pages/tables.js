// Sorts, filters and pages each long table. What was chosen outlasts a reload.
document.querySelectorAll("[data-table]").forEach((box, number) => {
  "use strict";
  const body = box.querySelector("tbody"), rest = box.querySelector("noscript"), more = box.querySelector("[data-more]");
  const heads = [...box.querySelectorAll("th")], filters = [...box.querySelectorAll("[data-filter]")];
  const lot = body.rows.length, order = new Intl.Collator("en", { numeric: true });
  const view = { filters: {}, column: -1, sign: 1, shown: lot, ...history.state?.[number] };
  const listed = (node) => ({ node, text: node.querySelector(".name").textContent.toLowerCase() });
  // The first two pieces are the table's opening and its head.
  const rows = [...body.rows].map(listed), unparsed = rest?.textContent.split(/(?=<tr[ >])/).slice(2) ?? [];

  function load(count) {
    const parsed = Object.assign(document.createElement("template"), { innerHTML: unparsed.splice(0, count).join("") });
    for (let node = parsed.content.firstElementChild; node; node = node.nextElementSibling) rows.push(listed(node));
  }

  // In short turns, so that the page answers meanwhile and the first sort does not wait.
  function loadAhead() {
    load(250);
    if (unparsed.length) setTimeout(loadAhead, 10);
  }

  const fits = ({ node, text }) => Object.entries(view.filters).every(([name, value]) => !value || (name === "find"
    ? value.toLowerCase().split(/\s+/).every((word) => text.includes(word))
    : (node.getAttribute("data-" + name) ?? "").split("\n").includes(value)));

  function sorted(found) {
    const keyed = found.map((row) => {
      const cell = row.node.cells[view.column], figure = cell.dataset.sort;
      // Amounts in different currencies cannot be compared, so each currency keeps together.
      const group = "money" in cell.dataset ? row.node.dataset.currency : "";
      return { row, group, key: figure === undefined ? cell.textContent : Number(figure) };
    });
    const compare = (a, b) => typeof a === "number" ? a - b : order.compare(a, b);
    keyed.sort((a, b) => (a.group > b.group) - (a.group < b.group) || view.sign * compare(a.key, b.key));
    return keyed.map(({ row }) => row);
  }

  function show() {
    load(unparsed.length);
    const fitting = rows.filter(fits), found = view.column < 0 ? fitting : sorted(fitting);
    body.replaceChildren(...found.slice(0, view.shown).map(({ node }) => node));
    heads.forEach((head, column) => { head.ariaSort = column !== view.column ? null : view.sign > 0 ? "ascending" : "descending"; });
    if (more) more.hidden = found.length <= view.shown;
    const count = box.querySelector("[data-count]");
    if (count) count.textContent = `Showing ${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    history.replaceState({ ...history.state, [number]: view }, "");
  }

  heads.forEach((head, column) => {
    if ("still" in head.dataset) return;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: head.textContent });
    button.onclick = () => {
      view.sign = view.column === column ? -view.sign : head.matches(".r") ? -1 : 1;
      view.column = column;
      show();
    };
    head.replaceChildren(button);
  });
  for (const filter of filters) {
    filter.value = view.filters[filter.dataset.filter] ?? "";
    filter.oninput = () => {
      view.filters[filter.dataset.filter] = filter.value;
      view.shown = lot;
      show();
    };
  }
  more?.addEventListener("click", () => { view.shown += lot; show(); });
  if (history.state?.[number]) show();
  setTimeout(loadAhead, 100);
});
