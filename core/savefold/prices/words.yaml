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

# A reference to a specification, in brackets, as in `Excavation (Item P-152)`. It says where an item is described, not what it is.
specification: '[(\[]\s*(?:(?:(?:pay |bid )?items?|sections?|sec|spec(?:ification)?s?|clauses?)\.?(?: no\.?| section)?[ :#]*(?:[a-z]{1,2}-?)?\d[\d. -]*[a-z]?(?:\s*(?:,|&|/|and)\s*(?:[a-z]-)?\d{3}[\d.]*)*|p-\d{3})\s*[)\]]'

# The word after one of these is a class, which tells items apart as a size does.
classes: [class, cl, type, grade, gr, schedule, sch, klasse, typ]

# The headers of a bid tab's own columns, the best first.
tab_columns:
  bidder: [bidder, bidder name, name of bidder, contractor, contractor name, tenderer, vendor name, vendor, supplier, supplier name,
    company, company name, firm, bieter, tilbyder, leverandør]
  rank: [rank, bid rank, bidder rank, vend rank, vendor rank, ranking, rang, pos, position, place]
  won: [winner, won, awarded, low bidder, is low bid, selected]
  project: [project, project id, contract id, contract, contract no, contract number, proposal id, proposal, project no, project number,
    project name, job, job no, job number, tender, tender no, solicitation, prosjekt, projekt]
  date: [award date, letting date, let date, bid date, contract date, bid opening, opening date, letting, date, dato, datum]

# Phrases, found anywhere in a name or a title.
phrases:
  estimate: [estimate, estimates, estimated price, estimated unit price, estimated cost, eng est, engr est, engineer s, engineers, budget,
    opinion of probable, anslag, kalkyle, kostenschätzung, schätzung]
  not_agreed: [quote, quotation, offer, angebot, tilbud, devis]
  statistic: [average, avg, mean, median, highest, high, lowest, min, max, minimum, maximum, difference, diff, variance, deviation, spread]
  part_of_a_price: [material, materials, labour, labor, equipment, plant, net, gross, vat, tax, incl, excl, discount, list]
  price: [unit, price, prices, rate, bid, total, amount, extension, extended, ext, cost, enhetspris, pris, sum, preis, einheitspreis]
  void: [non responsive, nonresponsive, not responsive, non compliant, withdrawn, rejected, disqualified, irregular, no bid, avvist,
    ausgeschlossen]
  alternate: [alternate, alternates, alternative, additive, option, optional, opsjon]
  opening: [bid, bids, letting, let, opening, opened, award, awarded, contract, tender, order]
  "yes": ["yes", "y", "true", x, "1", won, winner, awarded, ja]
