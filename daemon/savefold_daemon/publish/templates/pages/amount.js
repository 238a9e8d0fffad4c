// An amount as a person types it. The rules are those of `savefold.decide.amount`, step for step.
const SCALES = [[0, ""], [3, "k thousand tusen tausend tsd"], [6, "m mn mill million millions millioner millionen mio"], [9, "bn mrd milliard milliarde milliarder milliarden"]];

// Gives the `amount`, or the `cause` of having none. `signs` are the currencies that may stand beside it.
function readAmount(text, signs, decimals = 2) {
  const unreadable = { cause: "is not one amount; write it like 12500.50, 12 500,50 or 12.5k" };
  const tidy = text.toLowerCase().replaceAll("−", "-").replaceAll("’", "'").replace(/\s+/g, " ");
  const parts = tidy.replace(/(\d[.,])-/g, (_, start) => start + "00").match(/^(\D*)(\d(?:[\d., ']*\d)?)(\D*)$/);
  if (!parts) return unreadable;
  const [before, digits, after] = parts.slice(1).map((part) => part.trim());
  const sign = before.replace(/^-|-$/, ""), isCurrency = (word) => !word || signs.includes(word);
  const leavesCurrency = (word) => after.startsWith(word) && isCurrency(after.slice(word.length).replace(/^\.? ?/, ""));
  const [zeros] = SCALES.find(([, words]) => words.split(" ").some(leavesCurrency)) || [];
  if (zeros === undefined || !isCurrency(sign.trim())) {
    return { cause: "has something beside the number that is not the project's currency or a scale such as k, M, mill or Mio" };
  }
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return { cause: `could have a thousands separator or a decimal mark; write ${digits.replace(/\D/, "")}, or give fewer decimals` };
  const [, whole, group, mark, fraction = "0"] = digits.match(/^(\d+|[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:([.,])(\d+))?$/) || [];
  if (!whole || (mark && mark === group)) return unreadable;
  if (fraction.length > decimals + zeros) return { cause: `has too many decimals; give ${decimals} at most` };
  const size = Number(`${whole.replace(/\D/g, "")}.${fraction}e${zeros}`);
  return { amount: sign === before ? size : 0 - size };
}

// From `1,234.50` to the page's decimal mark. Grouped by spaces, it cannot be misread in any country.
const shownBack = (text) => text.replace(/[, ]/g, "\xa0").replace(".", document.getElementById("page").dataset.decimal);
