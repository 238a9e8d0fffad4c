// The plan for a typed budget, from `PreparedPlans` in savefold.portfolio.plan.prepared. Amounts are in cents.

// Gives the options of the plan, and a `gap` by which no plan within the budget is better.
function planFor({ options, free, best, best_below, steps, unlisted, most }, budget) {
  const picks = [...free], pick = (option) => { picks[options[option][0]] = option; };
  const worth = () => picks.reduce((sum, option) => sum + options[option][2], 0);
  let bound;
  if (budget < best_below) {
    for (const [cost, ...changes] of best) if (cost <= budget) changes.forEach(pick);
  } else {
    let room = budget;
    for (const [start, end, least] of steps) {
      const cost = options[end][1] - options[start][1], gain = options[end][2] - options[start][2];
      if (cost <= room && picks[options[start][0]] === start) {
        pick(end);
        room -= cost;
      } else if (least <= budget) {
        // No later step has a better return, so the rest of the money cannot earn more than at this one's.
        bound ??= worth() + Math.ceil(room * gain / cost);
      }
    }
  }
  const value = worth();
  return { chosen: picks.map((option) => options[option]), value, gap: Math.min((bound ?? value) + unlisted, most) - value };
}

for (const box of document.querySelectorAll("[data-plan]")) {
  const { plans, projects, signs, million, decimal } = JSON.parse(box.dataset.plan);
  const [field, answer, list, more, command] = ["input", "output", ".bought", ".more", "code"].map((part) => box.querySelector(part));
  const AT_FIRST = 20, [, before, group, after] = million.match(/^(\D*)1\d*(\D)[^]*0(\D*)$/), example = command.textContent;
  let all = choices.get(field.id)?.all;

  const money = (cents, exact = Math.abs(cents) < 10_000) => {
    const decimals = exact && cents % 100 ? 2 : 0;
    const digits = Math.abs(cents / 100).toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
    return (cents < 0 ? "−" : "") + before + digits.replace(/[,.]/g, (mark) => mark === "," ? group : decimal) + after;
  };

  const row = (name, cost, value) => make("tr", "", make("td", "name", ...name), make("td", "r", cost), make("td", "r", ...value));

  const bought = ([project, id, title, approved, cost, value, years, displaces]) => {
    const [page, where] = projects[project], link = make("a", { href: `${page}#${encodeURIComponent(id)}` }, title);
    const about = make("small", "", where, " ", approved ? make("span", "tag", "approved") : "");
    const instead = displaces ? make("small", "warn", `Only if its approved alternative, “${displaces}”, is rejected first.`) : "";
    return row([link, about, instead], money(cost), [money(value), make("small", "", years ? `over ${years} year${years > 1 ? "s" : ""}` : "one-off")]);
  };

  const show = (whole = all) => {
    choices.set(field.id, { text: field.value, all });
    const { amount, cause } = readAmount(field.value, signs);
    const fault = cause ?? (amount < 0 ? "is below zero" : amount > 1e13 ? "is too large" : "");
    list.hidden = more.hidden = true;
    command.textContent = example;
    answer.className = fault && field.value.trim() ? "note bad" : "";
    if (fault) return answer.replaceChildren(field.value.trim() && `This budget ${fault}.`);
    const budget = Math.round(amount * 100), { chosen, value, gap } = planFor(plans, budget);
    const items = chosen.flatMap((option) => option[3]).map((item) => plans.items[item]).sort((a, b) => b[5] - a[5]);
    const sum = (some, column) => some.reduce((total, item) => total + item[column], 0);
    command.textContent = example.replace(/--budget \S+/, `--budget ${budget / 100}`);
    answer.replaceChildren(
      `A budget of ${money(budget, true)} buys ${items.length || "no"} proposal${items.length === 1 ? "" : "s"}`,
      ...items.length ? [` for ${money(sum(items, 4), true)}, with a net value of `, make("b", "", money(value))] : [],
      gap > 0 ? `. The best plan may be worth up to ${money(Math.ceil(gap / 100) * 100)} more; the command below searches for it.` : ". No plan within this budget is worth more.",
    );
    const shown = whole ? items : items.slice(0, AT_FIRST), others = items.slice(shown.length), overlap = value - sum(items, 5);
    list.querySelector("tbody").replaceChildren(
      ...shown.map(bought),
      others.length ? row([`${others.length} more`], money(sum(others, 4)), [money(sum(others, 5))]) : "",
      Math.abs(overlap) >= 100 ? row(["Overlap of measures on the same lines"], "", [money(overlap)]) : "",
      row([make("b", "", "The plan")], money(sum(items, 4)), [make("b", "", money(value))]),
    );
    [list.hidden, more.hidden] = [!items.length, !others.length];
  };

  field.value = choices.get(field.id)?.text ?? "";
  field.oninput = () => show();
  more.onclick = () => show(all = true);
  for (const rung of box.querySelectorAll("[data-budget]")) rung.onclick = () => { field.value = rung.dataset.budget; show(); };
  addEventListener("beforeprint", () => show(true));
  addEventListener("afterprint", () => show());
  show();
}
