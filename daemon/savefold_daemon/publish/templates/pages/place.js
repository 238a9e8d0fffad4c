// Brings a reader back to where they were: the open folds, the field being typed in, and the scroll position.
{
  const folds = [...document.querySelectorAll("details[id]")], fields = [...document.querySelectorAll("input[id],[data-filter]")];
  const nameOf = (field) => field.id || field.closest("[data-table]").querySelector("[aria-label]").getAttribute("aria-label") + field.dataset.filter;
  const place = choices.get("place"), arrival = performance.getEntriesByType("navigation")[0]?.type;
  for (const fold of folds) fold.open = place?.open.includes(fold.id);
  // A link to a section leads there.
  if (place && !(location.hash && arrival === "navigate")) {
    const field = fields.find((each) => nameOf(each) === place.field);
    field?.focus({ preventScroll: true });
    field?.setSelectionRange?.(...place.caret);
    scrollTo(0, place.top);
  }
  addEventListener("pagehide", () => {
    const field = fields.find((each) => each === document.activeElement), open = folds.filter((fold) => fold.open).map((fold) => fold.id);
    choices.set("place", { open, top: scrollY, field: field && nameOf(field), caret: [field?.selectionStart, field?.selectionEnd] });
  });
}
