// Opens the card that the address names. In a very long packet, the later ones wait as unparsed text until then.
(() => {
  function open() {
    const id = location.hash.slice(1), waiting = document.querySelector(`[data-card="${CSS.escape(id)}"]`);
    if (waiting) waiting.outerHTML = waiting.textContent;
    mountForms();
    const card = document.getElementById(id);
    if (card?.matches(".card")) card.querySelector(".case > details")?.setAttribute("open", "");
    if (waiting) card.scrollIntoView();
  }

  addEventListener("hashchange", open);
  open();
})();
