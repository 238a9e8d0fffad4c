# For matching a question to cost lines without a model.
parting: and or plus og eller und oder et ou
ignored: >-
  what whats how much many which where who is are was were be been do does did will would have has had can could
  we i you they it its our my your their us me s the a an this that these those there
  on for of in to at with about from by per as related regarding
  spend spends spent spending pay pays paid paying cost costs costing budget budgeted expense expenses expenditure
  price priced amount money total totals sum altogether overall all everything whole
  show tell give list find please go goes going project line lines item items year yearly annual annually each every
  hva hvor mye bruker vi på til koster er det
  was wie viel geben wir für aus kostet kosten der die das
  combien nous pour le la les de des coûte
# What a question may ask to group by, with the words for each.
groups:
  supplier: [supplier, suppliers, vendor, vendors, payee, payees, provider, providers, leverandor, leverandorer, lieferant, lieferanten,
    fournisseur, fournisseurs]
  service: [service, services]
  meter: [meter, meters, maler, malere, zahler]
  account: [account, accounts]
  resource: [resource, resources]
  region: [region, regions]
  environment: [environment, environments]
  category: [category, categories, type, types, kategori]
  section: [section, sections]
  item: [item, items, line, lines, cost, costs, expense, expenses]
  payment: [payment, payments, invoice, invoices, bill, bills, charge, charges, transaction, transactions, row, rows]
  day: [day, days]
  month: [month, months, maned, monat, mois]
  quarter: [quarter, quarters]
  year: [year, years]
largest: top largest biggest highest most costliest priciest main storste grosste
smallest: bottom smallest lowest least cheapest
counts: one two three four five six seven eight nine ten eleven twelve
# Words that only shape a question about groups or periods.
shaping: >-
  expensive breakdown break broken down split grouped group rank ranked ranking during over billed charged value
  bill bills invoices payments charges so far single ever
# These ask for something other than a sum.
not_a_sum: >-
  why average averages mean median typical compare compared comparison versus vs difference increase increased decrease decreased
  rise risen rose fall fallen fell grow grown grew growth trend change changed forecast predict next percent percentage share proportion
  when should cheaper many except excluding without not above below than
