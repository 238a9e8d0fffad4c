# Groups of lines that several files use. docs/catalogue.md describes the format.
#
# A phrase matches when all of its words stand in the line, in any order and any case.
# `*` at either end of a word stands for more letters, and `#` for a number.

lines:
  any_line: {}

  # No formula reduces these: cutting safety, a reserve, a tax or a grant is not a saving.
  untouchable:
    within: [safety, reserves_and_tax, reserves_and_tax_by_category, paid_out, paid_out_by_category]
  safety:
    words: [safety, guardrail*, guard rail, crash, attenuator*, conc barrier, concrete barrier, bridge railing,
      traffic control, traf control, traf devices, traffic management, fire, sprinkler*, emergency, asbestos,
      "*sikring", sikkerhet*, "*sikkerhet", "*rekkverk*", hms, brann*, nødlys*, trafikkavvikling]
  reserves_and_tax:
    words: [contingenc*, risk allowance, risk reserve, provisional sum*, vat, sales tax, uforutsett*,
      usikkerhet*, reservepost*, mva, merverdiavgift]
    unless: [incl* vat, excl* vat, ex vat, inkl* mva, eks* mva]
  reserves_and_tax_by_category:
    where: {category: [contingency, tax, markup, safety]}
  # Payments for which nothing is bought. Only a list of payments has a supplier on each line.
  paid_out:
    words: [grant, grants, subsidy, subsidies, donation*, compensation, taxes, income tax, corporation tax,
      council tax, payroll tax, property tax, paye, national insurance, levy, levies, precept*, transfer payment*,
      current transfer*, capital transfer*, transfer funds, tilskudd*, "*tilskudd", skatt, arbeidsgiveravgift,
      overføring*]
    where: {supplier: "*"}
  paid_out_by_category:
    where: {supplier: "*", category: [grant, grants, subsid*, donation*, tax, taxes, taxation, vat, levy, levies,
      transfers, transfer payment*, "*tilskudd", skatt*, overføring*]}
