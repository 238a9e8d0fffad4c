// Turns a filled-in form into a verdict file, and remembers it until a packet shows its receipt.
(() => {
  "use strict";
  // A browser may refuse storage to a page from a share. The form then works without a memory.
  const recall = (key) => {
    try { return JSON.parse(localStorage.getItem("savefold:" + key)); } catch { return null; }
  };
  const remember = (key, value) => {
    try { value ? localStorage.setItem("savefold:" + key, JSON.stringify(value)) : localStorage.removeItem("savefold:" + key); } catch {}
  };
  const make = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  };

  function inbox() {
    const top = location.protocol === "file:" && location.pathname.match(/^(.*)\/outbox\/[^/]+\/[^/]+$/);
    if (!top) return "inbox/";
    const path = (location.host ? "//" + location.host : "") + decodeURIComponent(top[1]) + "/inbox/";
    return /^(\/\/|\/\w:)/.test(path) ? path.replace(/^\/(?=\w:)/, "").replaceAll("/", "\\") : path;
  }

  function tell(form, saved, earlier) {
    const what = saved.decision + ("saving" in saved ? " at " + saved.saving : "");
    const heading = earlier ? "Your verdict still has to reach the inbox." : "Saved. One step is left.";
    const note = make("div", "note warn",
      make("p", "", make("b", "", heading)),
      make("p", "", "Move the file from your downloads into ", make("code", "", inbox())),
      make("p", "", earlier ? "If it is there already, read the receipt beside it." : "A receipt appears beside it. Then reload this page."),
      make("p", "", make("small", "", `It says ${what}, and is named ${saved.file}`)));
    if (earlier) {
      const forget = Object.assign(make("button", "quiet", "Forget it"), { type: "button" });
      forget.onclick = () => { remember(form.elements.proposal.value, null); note.remove(); };
      note.append(forget);
    }
    form.querySelector("[role=status]").replaceChildren(note);
    if (!earlier) note.scrollIntoView({ block: "nearest" });
  }

  function arrange(form) {
    const { decision: { value: decision }, rationale, expert, saving } = form.elements;
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = part.dataset.for !== decision;
      for (const field of part.querySelectorAll("input, select")) field.disabled = part.hidden;
    }
    rationale.required = decision === "revise" || (decision === "approved" && form.dataset.gate === "human_review");
    if (decision) {
      const needed = decision === "revise" ? "say what to change" : "needed for the review";
      form.querySelector("[data-why]").textContent = rationale.required ? needed : "later packets learn from it";
    }
    for (const field of [rationale, expert]) {
      field.setCustomValidity(field.required && field.value && !field.value.trim() ? "Spaces alone do not count." : "");
    }
    // Where a point groups thousands, 90.000 would be saved as 90.
    saving?.setCustomValidity(/\.\d{3}$/.test(saving.value) ? "Type the amount without thousands separators, and with two decimals at most." : "");
  }

  function save(form) {
    const filled = [...new FormData(form)].map(([key, value]) => [key, value.trim()]).filter(([, value]) => value);
    const verdict = { ...Object.fromEntries(filled), at: new Date().toISOString() };
    if ("saving" in verdict) verdict.saving = Number(verdict.saving);
    const file = `${verdict.proposal}.${verdict.decision}.${verdict.at.replace(/\D/g, "")}.json`;
    const content = new Blob([JSON.stringify(verdict, null, 2) + "\n"], { type: "application/json" });
    Object.assign(make("a", ""), { href: URL.createObjectURL(content), download: file }).click();
    const { decision, saving, expert, at } = verdict;
    remember("expert", expert);
    remember(verdict.proposal, { decision, saving, expert, at, file });
    for (const field of document.querySelectorAll("[name=expert]")) field.value ||= expert;
    delete form.dataset.dirty;
    tell(form, { ...verdict, file });
  }

  function prepare(card) {
    const form = card.querySelector("form"), saved = recall(card.id);
    form.elements.expert.value ||= recall("expert") || "";
    if (!saved) return;
    const judged = [...card.querySelectorAll("[data-judged]")].find((said) => {
      // A receipt's time is cut to whole seconds.
      const at = said.querySelector("time").dateTime, slack = at.includes(".") ? 0 : 999;
      return said.dataset.judged.toLowerCase() === saved.expert.toLowerCase() && Date.parse(at) + slack >= Date.parse(saved.at);
    });
    if (judged) {
      const receipt = judged.closest(".note");
      const link = Object.assign(make("a", "", card.querySelector("h3").lastChild.data.trim()), { href: "#" + card.id });
      document.querySelector("main").prepend(make("p", receipt.className, receipt.querySelector("b").cloneNode(true), " Your verdict on ", link, " has been judged."));
      return remember(card.id, null);
    }
    tell(form, saved, true);
    form.closest("details")?.setAttribute("open", "");
    document.querySelector(`#proposals a[href="#${card.id}"]`)?.after(" ", make("span", "pill warn", "Saved, not yet received"));
  }

  // In a very long packet, the later proposals wait as unparsed text until they are needed.
  function unpack(waiting) {
    const id = waiting.dataset.card;
    waiting.outerHTML = waiting.textContent;
    prepare(document.getElementById(id));
  }

  function open() {
    const id = location.hash.slice(1), waiting = document.querySelector(`[data-card="${CSS.escape(id)}"]`);
    if (waiting) unpack(waiting);
    const card = document.getElementById(id);
    if (card?.matches(".card")) card.querySelector(".case > details")?.setAttribute("open", "");
    if (waiting) card.scrollIntoView();
  }

  addEventListener("input", ({ target: { form } }) => {
    if (!form) return;
    form.dataset.dirty = "";
    arrange(form);
  });
  addEventListener("submit", (event) => {
    event.preventDefault();
    // A browser may have restored the fields by itself, with no input event.
    arrange(event.target);
    if (event.target.reportValidity()) save(event.target);
  });
  addEventListener("click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    getSelection().selectAllChildren(target.previousElementSibling);
    navigator.clipboard?.writeText(target.previousElementSibling.textContent).then(() => { target.textContent = "Copied"; });
  });
  addEventListener("hashchange", open);
  addEventListener("pageshow", () => {
    for (const chosen of document.querySelectorAll("[name=decision]:checked")) arrange(chosen.form);
  });
  document.querySelectorAll(".card").forEach(prepare);
  for (const waiting of document.querySelectorAll("[data-card]")) if (recall(waiting.dataset.card)) unpack(waiting);
  open();
})();
