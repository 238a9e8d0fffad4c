// The form in each card. Whatever is typed into it is a draft at once.
const mountForms = (() => {
  const forms = new Map(), template = document.getElementById("verdict").content.firstElementChild;

  function arrange(form, decision) {
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").includes(decision);
      if (part.control) part.control.disabled = part.hidden;
    }
  }

  function label(field, { decision }, { headroom, per = "", limit, measured }) {
    const [name, hint] = field.parentNode.children, outcome = headroom ? "Came in lower by" : "Really saved";
    name.textContent = (decision === "realised" ? outcome : "Your own figure") + per;
    hint.textContent = decision === "realised" ? measured ? `measured at ${measured}` : "" : `optional, up to ${limit}`;
  }

  function show(number, all) {
    const form = forms.get(number), draft = all[number], typed = draft?.typed || {}, proposal = proposals[number];
    const { saving } = form.elements, { read, fault } = figureOf(typed, proposal);
    if (!draft) form.reset();
    // A field that differs only by spaces is being typed in, and must be left alone.
    for (const [name, value] of Object.entries(typed)) if (form.elements[name].value.trim() !== value) form.elements[name].value = value;
    arrange(form, typed.decision);
    label(saving, typed, proposal);
    saving.ariaInvalid = !!fault;
    saving.nextElementSibling.value = read ? `Read as ${read}` : fault || "";
    const status = !draft ? [] : draft.saved ? [make("p", "note idle", "Saved. It waits for its receipt.")] : [
      make("small", "", typed.decision === "approved" && proposal.needs || ""),
      obstacleTo(number, all, fault) || "",
      action("Discard draft", () => setDrafts({ [number]: null })),
    ];
    form.lastElementChild.replaceChildren(...status);
  }

  function record(number, { target }) {
    const form = forms.get(number), { decision, saving } = form.elements, before = drafts.get()[number];
    // An approved figure and an outcome share the field, and one must not slip into the other.
    if (target.name === "decision" && [decision.value, before?.typed.decision].includes("realised")) {
      saving.value = decision.value === "realised" && proposals[number].measured || "";
    }
    arrange(form, decision.value);
    const typed = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
    setDrafts({ [number]: { seen: before?.seen || asSeen(number), typed: { decision: before?.typed.decision, ...typed } } });
  }

  function mount(place, all) {
    const { number } = place.dataset, proposal = proposals[number], form = template.cloneNode(true);
    for (const choice of form.querySelectorAll("[name=decision]")) if (!isOffered(choice.value, proposal)) choice.parentNode.remove();
    if (!proposal.outcomes) for (const part of form.querySelectorAll("[data-promoted]")) part.remove();
    form.ariaLabel = `Verdict on proposal ${number}`;
    form.oninput = (event) => record(number, event);
    form.onsubmit = () => false;
    forms.set(number, form);
    place.append(form);
    show(number, all);
  }

  addEventListener("drafts", ({ detail: changed }) => {
    const all = drafts.get();
    for (const number of new Set(changed.flatMap((one) => [one, ...(proposals[one]?.rivals || []).map(String)]))) {
      if (forms.has(number)) show(number, all);
    }
  });

  return () => {
    const all = drafts.get();
    for (const place of document.querySelectorAll(".decide:empty")) mount(place, all);
  };
})();
