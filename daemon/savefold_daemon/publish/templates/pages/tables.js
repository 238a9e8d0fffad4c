// What a reader has chosen on this page. It lasts for as long as the tab does, however they come back.
const choices = (() => {
  const key = "savefold:" + location.pathname.replace(/index\.html$/, "");
  let all = {};
  // A browser may be set to store nothing.
  try { all = JSON.parse(sessionStorage.getItem(key)) ?? {}; } catch {}
  return {
    get: (name) => all[name],
    set(name, value) {
      all[name] = value;
      try { sessionStorage.setItem(key, JSON.stringify(all)); } catch {}
    },
  };
})();

// Sorts, filters and pages each long table.
for (const box of document.querySelectorAll("[data-table]")) {
  const body = box.querySelector("tbody"), rest = box.querySelector("noscript"), more = box.querySelector("[data-more]");
  const heads = [...box.querySelectorAll("th")], filters = [...box.querySelectorAll("[data-filter]")];
  const name = box.querySelector("[aria-label]").getAttribute("aria-label"), titles = heads.map((head) => head.textContent);
  const lot = body.rows.length, order = new Intl.Collator("en", { numeric: true });
  const view = { column: "", sign: 1, more: 0, filters: {}, ...choices.get(name) };
  // The first two pieces are the table's opening and its head.
  const rows = [...body.rows], unparsed = rest?.textContent.split(/(?=<tr[ >])/).slice(2) ?? [];
  const button = (textContent, onclick, className = "") => Object.assign(document.createElement("button"), { type: "button", textContent, onclick, className });
  const count = box.querySelector("[data-count]"), caption = body.parentNode.createCaption();

  const load = (most) => rows.push(...Object.assign(document.createElement("template"), { innerHTML: unparsed.splice(0, most).join("") }).content.children);

  // In short turns, so that the page answers meanwhile and the first sort does not wait.
  const loadAhead = () => {
    load(250);
    if (unparsed.length) setTimeout(loadAhead, 10);
  };

  // Bjørvika is found as it is typed without its letter: bjorvika, or bjoervika.
  const BARE = { ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" }, SPELT = { ø: "oe", ö: "oe", å: "aa", ä: "ae", ü: "ue" };
  const spelt = (text, letters = {}) => text.toLowerCase().normalize().replace(/[^ -~]/g, (letter) => letters[letter] ?? BARE[letter] ?? letter.normalize("NFKD").replace(/\p{M}/gu, ""));
  const words = (row) => row.words ??= [{}, SPELT].map((letters) => spelt(row.querySelector(".name").textContent, letters)).join(" ");
  const test = ({ value, dataset: { filter } }) => {
    const sought = spelt(value).split(/\s+/);
    return filter === "find" ? (row) => sought.every((word) => words(row).includes(word)) : (row) => row.dataset[filter]?.split("\n").includes(value);
  };

  const sorted = (found, column) => {
    if (column < 0) return found;
    const keyed = found.map((row) => {
      const cell = row.cells[column], figure = cell.dataset.sort;
      // Amounts in different currencies cannot be compared, so each currency keeps together.
      const group = "money" in cell.dataset ? row.dataset.currency : "";
      return { row, group, key: figure === undefined ? cell.textContent : Number(figure) };
    });
    const compare = (a, b) => typeof a === "number" ? a - b : order.compare(a, b);
    keyed.sort((a, b) => (a.group > b.group) - (a.group < b.group) || view.sign * compare(a.key, b.key));
    return keyed.map(({ row }) => row);
  };

  // The controls alone say what is filtered, so nothing can be that a reader cannot see and clear.
  const show = (most = lot + view.more) => {
    while (unparsed.length) load(1000);
    const used = filters.filter(({ value }) => value), tests = used.map(test), column = titles.indexOf(view.column);
    const found = sorted(rows.filter((row) => tests.every((fits) => fits(row))), column);
    body.replaceChildren(...found.slice(0, most));
    heads.forEach((head, at) => { head.ariaSort = at !== column ? null : view.sign > 0 ? "ascending" : "descending"; });
    if (more) more.hidden = found.length <= most;
    const told = `Showing ${body.rows.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    if (count) count.textContent = told + (used.length && more && !more.hidden ? `; ${found.length.toLocaleString("en")} match` : "");
    // Paper has no controls.
    caption.textContent = used.length && most === Infinity ? `${told}, for: ${used.map(({ value }) => value).join(", ")}` : "";
    clear.hidden = !used.length;
    view.filters = Object.fromEntries(used.map(({ dataset, value }) => [dataset.filter, value]));
    choices.set(name, view);
  };

  const refilter = () => { view.more = 0; show(); };
  const clear = button("Clear", () => { filters.forEach((filter) => { filter.value = ""; }); refilter(); }, "quiet");
  clear.hidden = true;
  count?.before(clear);
  heads.forEach((head, column) => {
    if ("still" in head.dataset) return;
    head.replaceChildren(button(titles[column], () => {
      view.sign = view.column === titles[column] ? -view.sign : head.matches(".r") ? -1 : 1;
      view.column = titles[column];
      show();
    }));
  });
  for (const filter of filters) {
    filter.autocomplete = "off";
    filter.value = view.filters[filter.dataset.filter] ?? "";
    if (filter.selectedIndex < 0) filter.value = "";
    filter.oninput = refilter;
  }
  more?.addEventListener("click", () => { view.more += lot; show(); });
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show());
  if (choices.get(name)) show();
  setTimeout(loadAhead, 100);
}
