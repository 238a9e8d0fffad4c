// The verdicts that are typed and have no receipt yet, and what keeps each from being saved.
// A draft is `{ seen, typed, saved }`: its proposal as it was shown, its fields, and the file that it went into.
const sitting = document.getElementById("sitting");
const { proposals, judged, signs } = JSON.parse(sitting.dataset.facts);

// By proposal number. They are read anew for each change, as another tab may have changed them.
const drafts = storedHere("drafts");

// Null discards a draft. Whatever shows drafts listens for the event.
function setDrafts(changed) {
  drafts.set(Object.fromEntries(Object.entries({ ...drafts.get(), ...changed }).filter(([, draft]) => draft)));
  dispatchEvent(new CustomEvent("drafts", { detail: Object.keys(changed) }));
}

addEventListener("storage", () => dispatchEvent(new CustomEvent("drafts", { detail: Object.keys(proposals) })));

function asSeen(number) {
  const { id, figures, shown } = proposals[number];
  return { id, figures, shown };
}

// Empty while the proposal is as it was when the draft was begun or last confirmed.
function changesSince({ seen }, number) {
  const now = asSeen(number);
  const changes = ["Title", "Likely amount", "Cost", "State", "Measured"].flatMap((name, at) => (
    seen.shown[at] === now.shown[at] ? [] : `${name}: was ${seen.shown[at]}, is now ${now.shown[at]}.`
  ));
  const same = seen.id === now.id && seen.figures === now.figures;
  return changes.length || same ? changes : ["Its wording, its cost lines or its net value changed."];
}

// The `amount` in a draft's figure, or the `fault` in it.
function figureOf({ decision, saving }, { currency, ceiling, outcomes }) {
  const [least, most] = decision === "realised" && outcomes || [0, ceiling];
  if (!saving) return {};
  const { amount, cause } = readAmount(saving, signs[currency] || []);
  const shown = (value) => shownBack(`${value.toLocaleString("en", { minimumFractionDigits: value % 1 ? 2 : 0 })} ${currency ?? ""}`.trim());
  if (cause) return { fault: `“${saving}” ${cause}.` };
  if (amount > most) return { fault: `${shown(amount)} is above the limit of ${shown(most)}.` };
  if (amount < least) return { fault: `${shown(amount)} is below the limit of ${shown(least)}.` };
  return { amount, read: shown(amount) };
}

const isOffered = (decision, { outcomes, blocked }) => ({ realised: !!outcomes, approved: !blocked })[decision] ?? true;

// Each says why the daemon would turn a draft down, or give it no effect. A page with alternatives adds one.
const checks = [(number, all) => {
  const { decision, saving, rationale, until } = all[number].typed, proposal = proposals[number];
  if (!isOffered(decision, proposal)) return "That decision is not possible now. Choose another.";
  if (decision === "realised" && !saving) return "Give the amount.";
  if (decision === "revise" && !rationale) return "Say in the rationale what to change.";
  if (decision === "approved" && proposal.review && !rationale) return "Give a rationale, as it needs review.";
  if (new Date(until + "T00:00") <= new Date()) return "Choose a day after today.";
  return figureOf(all[number].typed, proposal).fault;
}];

// The second click of a double click may land on a button that has only just come under the pointer.
function action(label, act) {
  return make("button", { className: "quiet", type: "button", onclick: ({ detail }) => detail < 2 && act() }, label);
}

// What stands between a draft and Save, with the way out. Both its card and the summary show this.
function obstacleTo(number, all, toldAlready) {
  const draft = all[number], changes = changesSince(draft, number), fault = checks.map((check) => check(number, all)).find(Boolean);
  if (!changes.length) return fault !== toldAlready && fault && make("p", "note bad", fault);
  const confirm = () => setDrafts({ [number]: { ...drafts.get()[number], seen: asSeen(number) } });
  const told = changes.map((change) => make("p", "", change));
  return make("div", "note warn", make("b", "", "It changed after you began this verdict."), ...told, action("Keep my verdict", confirm));
}
