// Of proposals that exclude each other, only one can be approved.
checks.unshift((number, all) => {
  const drafted = (other) => all[other]?.typed.decision, { rivals = [], outcomes } = proposals[number];
  if (drafted(number) !== "approved") return;
  const rival = rivals.find((other) => drafted(other) === "approved");
  if (rival) return `You also approve its alternative, no. ${rival}. Choose one.`;
  const chosen = !outcomes && rivals.find((other) => proposals[other].outcomes && [undefined, "realised"].includes(drafted(other)));
  if (chosen) return `Its alternative, no. ${chosen}, is approved. Reject that one too.`;
});
