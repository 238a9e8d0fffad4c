// On a phone a table's rows are stacked, and overview.css names each figure by its column.
for (const table of document.querySelectorAll("table.long")) {
  [...table.tHead.rows[0].cells].forEach((head, column) => table.style.setProperty(`--column-${column + 1}`, JSON.stringify(head.textContent)));
  table.classList.add("named");
}
