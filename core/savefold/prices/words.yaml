# Other names for the columns of a price history.
columns:
  date: [award date, letting date, contract date, dato, datum]
  project: [contract, job, project id, prosjekt, projekt]
  description: [item description, item, text, beskrivelse, bezeichnung]
  unit: [units, uom, unit of measure, enhet, einheit]
  quantity: [qty, mengde, menge]
  price: [agreed price, awarded price, unit price, pris, enhetspris, preis]
  estimate: [estimated price, estimated unit price, engineers estimate, anslag]
  code: [item code, item number, kode]
  currency: [valuta, währung]

# Units that measure nothing, so that their prices cannot be compared. In the spelling of the list of units.
lump_units: [lump sum, dollar, allowance, allow, lot, job, item, ps, provisional sum, "%", percent, "$", usd, eur, gbp, nok, kr]

# A line whose `status` or `stage` is one of these has its price agreed already.
contracted: [contracted, awarded, let, committed, ordered, signed, agreed]

# A closing remark that only says which structure a line belongs to, as in `Deck Sealer (B02 of 41025)`.
place_remark: '\([a-z]\d{2}(-\d+)? of \d{5}\)$'
