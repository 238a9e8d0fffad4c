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

  // The rules of `savefold.decide.amount`, step for step. Gives the `amount`, or the `cause` of having none.
  function readAmount(text, signs) {
    const unreadable = { cause: "is not one amount; write it like 12500.50, 12 500,50 or 12.5k" };
    const tidy = text.toLowerCase().replaceAll("−", "-").replaceAll("’", "'").replace(/\s+/g, " ");
    const parts = tidy.replace(/(\d[.,])-/g, (_, start) => start + "00").match(/^(\D*)(\d(?:[\d., ']*\d)?)(\D*)$/);
    if (!parts) return unreadable;
    const [before, digits, after] = parts.slice(1).map((part) => part.trim());
    const sign = before.replace(/^-|-$/, "");
    const zeros = (!signs.includes(after) && { k: 3, m: 6 }[after[0]]) || 0;
    if ([sign.trim(), after.slice(zeros ? 1 : 0).trim()].some((word) => word && !signs.includes(word))) {
      return { cause: "has something beside the number that is not k, M or the project's currency" };
    }
    if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return { cause: "could have a thousands separator or a decimal mark; write it like 1200 or 1.20" };
    const [, whole, group, mark, fraction = "0"] = digits.match(/^(\d+|[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:([.,])(\d+))?$/) || [];
    if (!whole || (mark && mark === group)) return unreadable;
    if (fraction.length > 2 + zeros) return { cause: "has too many decimals; give two at most" };
    const size = Number(`${whole.replace(/\D/g, "")}.${fraction}e${zeros}`);
    return { amount: sign === before ? size : 0 - size };
  }

  const amountIn = (field) => readAmount(field.value, field.dataset.signs.split(" "));

  // Grouped by spaces, it reads the same in every country.
  function money(amount, field) {
    const digits = amount.toLocaleString("en-US", { minimumFractionDigits: amount % 1 ? 2 : 0 });
    return `${digits} ${field.dataset.currency}`.trim().replace(/[, ]/g, "\u00a0");
  }

  function showAmount(field, decision) {
    const text = field.value.trim(), { amount, cause } = amountIn(field), limit = Number(field.dataset[decision]);
    let fault = "";
    if (!text) fault = field.required ? "Give the amount." : "";
    else if (cause) fault = `“${text}” ${cause}.`;
    else if (amount > limit) fault = `${money(amount, field)} is above the limit of ${money(limit, field)}.`;
    else if (amount < 0 && decision === "approved") fault = "An approved figure cannot be below 0.";
    field.setCustomValidity(fault);
    field.nextElementSibling.value = text && (fault || `Read as ${money(amount, field)}`);
  }

  function inbox() {
    const top = location.protocol === "file:" && location.pathname.match(/^(.*)\/outbox\/[^/]+\/[^/]+$/);
    if (!top) return "inbox/";
    const path = (location.host ? "//" + location.host : "") + decodeURIComponent(top[1]) + "/inbox/";
    return /^(\/\/|\/\w:)/.test(path) ? path.replace(/^\/(?=\w:)/, "").replaceAll("/", "\\") : path;
  }

  // Only a verdict that was saved since the page opened has a `link` to its file.
  function tell(form, saved, link) {
    const earlier = !link;
    const what = saved.decision + ("saving" in saved && form.elements.saving ? " at " + money(saved.saving, form.elements.saving) : "");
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
    } else note.append(link);
    form.querySelector("[role=status]").replaceChildren(note);
    if (!earlier) note.scrollIntoView({ block: "nearest" });
  }

  function arrange(form) {
    const { decision: { value: decision }, rationale, expert, saving } = form.elements;
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").includes(decision);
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
    if (!saving) return;
    saving.required = decision === "realised";
    // What was measured is filled in as an outcome, and must not slip into an approval.
    if (saving.defaultValue && !("typed" in saving.dataset)) saving.value = saving.required ? saving.defaultValue : "";
    showAmount(saving, decision);
  }

  function save(form) {
    const filled = [...new FormData(form)].map(([key, value]) => [key, value.trim()]).filter(([, value]) => value);
    const verdict = { ...Object.fromEntries(filled), at: new Date().toISOString() };
    if ("saving" in verdict) verdict.saving = amountIn(form.elements.saving).amount;
    const file = `${verdict.proposal}.${verdict.decision}.${verdict.at.replace(/\D/g, "")}.json`;
    const content = new Blob([JSON.stringify(verdict, null, 2) + "\n"], { type: "application/json" });
    const link = Object.assign(make("a", "", "Download it again"), { href: URL.createObjectURL(content), download: file });
    link.click();
    // Until the form changes there is one verdict, however often it is clicked. The link may scroll under a double click.
    form.querySelector("button").disabled = true;
    link.onclick = ({ detail }) => detail < 2;
    const { decision, saving, expert, at } = verdict;
    remember("expert", expert);
    remember(verdict.proposal, { decision, saving, expert, at, file });
    for (const field of document.querySelectorAll("[name=expert]")) field.value ||= expert;
    delete form.dataset.dirty;
    tell(form, { ...verdict, file }, link);
  }

  function prepare(card) {
    const form = card.querySelector("form"), saved = recall(card.id);
    form.elements.expert.value ||= recall("expert") || "";
    if (form.elements.decision.value) arrange(form);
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
    tell(form, saved);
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

  addEventListener("input", ({ target, target: { form } }) => {
    if (!form) return;
    target.dataset.typed = "";
    form.querySelector("button").disabled = false;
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
