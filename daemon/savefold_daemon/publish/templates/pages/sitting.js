// Lists the drafts, saves them as one file, and sums up their receipts.
(() => {
  const [list, status, form] = sitting.children, progress = document.getElementById("progress"), expert = stored("expert", "");
  const DECISIONS = { approved: "Approve", rejected: "Reject", revise: "Revise", deferred: "Defer", realised: "Outcome" };
  const TONES = { refused: "bad", stale: "bad", held: "warn", recorded: "idle", promoted: "done" };
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const numbersOf = (all, wanted) => Object.keys(all).filter((number) => wanted(all[number], number));
  const toSave = (all) => numbersOf(all, (draft, number) => !draft.saved && proposals[number]);
  let receipts = [], saveNote;

  function heading(number, { seen }) {
    const { id, shown } = proposals[number] || seen, text = `${number}. ${shown[0]}`;
    return proposals[number] ? make("a", { href: "#" + id }, text) : text;
  }

  function wording({ seen, typed }, proposal) {
    const { decision, saving, reason, until, rationale } = typed, figure = proposal && figureOf(typed, proposal).read;
    const details = [
      saving && (figure ? ` at ${figure}${proposal.per || ""}` : ` at “${saving}”`),
      decision === "approved" && !saving && ` as shown, ${seen.shown[1]}`,
      reason && `: ${reason.replace("_", " ")}`,
      decision === "deferred" && (until ? ` until ${until}` : ", with no date"),
    ];
    return make("p", "", make("b", "", DECISIONS[decision]), details.filter(Boolean).join(""), make("small", "text", rationale));
  }

  function row(number, all) {
    const draft = all[number], item = make("li", "", heading(number, draft), wording(draft, proposals[number]));
    if (draft.saved) item.prepend(make("span", "pill idle aside", "Saved"), " ");
    else if (proposals[number]) item.append(obstacleTo(number, all) || "");
    else {
      const gone = "This proposal is not on offer now, so the draft is not saved. It is kept in case the proposal returns. ";
      item.append(make("p", "note idle", gone, action("Discard draft", () => setDrafts({ [number]: null }))));
    }
    return item;
  }

  function waitingNote(all, saved) {
    const change = (to) => () => setDrafts(Object.fromEntries(saved.map((number) => [number, to(all[number])])));
    const files = [...new Set(saved.map((number) => all[number].saved.file))].join(", ");
    return [
      saveNote || make("p", "note warn", make("b", "", "No receipt yet."), ` Is ${files} in `, shownPath("inbox"), "? If so, read the receipt beside it."),
      make("small", "", "Reload this page once the receipt has appeared."),
      action("Make them drafts again", change(({ seen, typed }) => ({ seen, typed }))), " ",
      action("Forget them", change(() => null)),
    ];
  }

  function tally() {
    const counts = Object.keys(TONES).map((word) => [receipts.filter((one) => one.word === word).length, word]).filter(([count]) => count);
    return receipts.length && `Receipts: ${counts.map((pair) => pair.join(" ")).join(", ")}.`;
  }

  const openReceipts = () => receipts.filter(({ word }) => !["promoted", "recorded"].includes(word)).map(
    ({ number, draft, word, message = "" }) => make("p", "note " + TONES[word], heading(number, draft), `: ${word}. ${message}`),
  );

  function show() {
    const all = drafts.get(), unsaved = toSave(all), saved = numbersOf(all, (draft) => draft.saved);
    const gone = Object.keys(all).length - unsaved.length - saved.length;
    list.replaceChildren(...Object.keys(all).map((number) => row(number, all)));
    status.replaceChildren(...openReceipts(), ...(saved.length ? waitingNote(all, saved) : []));
    const stuck = list.querySelectorAll(".warn,.bad").length;
    progress.textContent = [
      tally(),
      unsaved.length && counted(unsaved.length, "draft") + " to review and save" + (stuck ? `, ${stuck} not ready.` : "."),
      saved.length && `${counted(saved.length, "saved verdict")} without a receipt.`,
      gone && `${counted(gone, "draft")} whose proposal has gone.`,
      !drafts.isKept() && unsaved.length && "This browser keeps no drafts, so save before you leave.",
    ].filter(Boolean).join(" ");
    progress.hidden = !progress.textContent;
    sitting.hidden = !list.firstChild && !status.firstChild;
    // Once all is settled, the lists at the top show what came of it.
    progress.href = sitting.hidden ? "#top" : "#sitting";
    form.hidden = !unsaved.length;
    form.querySelector("[data-stuck]").hidden = !stuck;
    sitting.toggleAttribute("data-unkept", !drafts.isKept() && !form.hidden);
  }

  // They are shown once. A verdict that had no effect is a draft again, so that nothing must be typed twice.
  function takeReceipts() {
    const all = drafts.get(), changed = {};
    for (const number of numbersOf(all, (draft) => draft.saved)) {
      const { seen, typed, saved } = all[number];
      const inPacket = judged.find(([at, about]) => Date.parse(at) === Date.parse(saved.at) && [+number, seen.id].includes(about));
      const word = inPacket?.[2] || saved.word;
      if (!word) continue;
      receipts.push({ number, draft: all[number], word, message: saved.message });
      changed[number] = TONES[word] === "bad" ? { seen, typed } : null;
    }
    if (receipts.length) setDrafts(changed);
  }

  // The receipt also tells of a refusal that reaches no packet, such as for a name that is not listed.
  async function awaitReceipt(file, numbers) {
    for (let seconds = 0; seconds < 60; seconds += 0.25) {
      await new Promise((resume) => setTimeout(resume, 250));
      const receipt = await readSaved(`inbox/${file}.receipt.txt`);
      const lines = [...receipt.matchAll(/^(?:\d+\. )?(\w+) - (.*)/gm)].slice(-numbers.length);
      // A browser makes the file before it fills it, and the daemon may have looked in between.
      if (!lines.length || receipt.includes("still being written") || document.querySelector(".decide :focus,[aria-busy]")) continue;
      const all = drafts.get();
      numbers.forEach((number, place) => {
        const [, word, message] = lines[place] || lines[0], { saved } = all[number] || {};
        if (saved?.file === file) Object.assign(saved, { word, message });
      });
      drafts.set(all);
      return location.reload();
    }
  }

  async function save() {
    const all = drafts.get(), numbers = toSave(all), name = form.elements.expert.value.trim(), at = new Date().toISOString();
    const verdicts = numbers.map((number) => {
      const { seen: { id, figures, shown }, typed } = all[number], saving = figureOf(typed, proposals[number]).amount;
      return { proposal: id, title: shown[0], ...typed, saving, expert: name, at, figures };
    });
    const file = `verdicts.${project.replace(/[^\w-]/g, "_").slice(0, 60)}.${at.replace(/\D/g, "")}.json`;
    const { direct, note } = await saveFile("inbox", file, JSON.stringify(verdicts, (_, value) => value === "" ? undefined : value, 2) + "\n");
    // What was changed while the browser asked for the folder is still a draft.
    const now = drafts.get(), unchanged = numbers.filter((number) => JSON.stringify(now[number]) === JSON.stringify(all[number]));
    setDrafts(Object.fromEntries(unchanged.map((number) => [number, { ...all[number], saved: { file, at } }])));
    saveNote = note;
    show();
    status.focus();
    if (direct) awaitReceipt(file, numbers);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    show();
    const stuck = list.querySelector("li:has(.warn,.bad) a");
    if (stuck) return stuck.focus();
    if (form.hidden || form.ariaBusy) return;
    form.ariaBusy = true;
    await save().finally(() => { form.ariaBusy = null; });
  };
  form.elements.direct.onchange = ({ target }) => downloads.set(!target.checked);
  form.elements.direct.checked = !downloads.get();
  form.elements.expert.oninput = ({ target }) => expert.set(target.value);
  form.elements.expert.value = expert.get();
  form.querySelector("[data-direct]").hidden = !window.showDirectoryPicker;
  addEventListener("beforeunload", (event) => { if ("unkept" in sitting.dataset) event.preventDefault(); });
  takeReceipts();
  show();
  addEventListener("drafts", () => { receipts = []; saveNote = null; show(); });
})();
