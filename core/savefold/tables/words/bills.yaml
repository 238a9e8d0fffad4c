# What names, titles and headers say about files that arrive month after month. Case, accents and punctuation do not matter.
# In a file's path, title or headers: it records what was billed or paid.
billed: [bill, bills, billing, billed, invoice, invoices, inv, statement, statements, payment, payments, paid, payee, spend, transaction,
  transactions, ledger, receipt, receipts, usage, charges, faktura, fakturaer, regning, kontoutskrift, betaling, betalinger, rechnung,
  rechnungen, abrechnung, kontoauszug, zahlungen, facture, factures, releve, paiements, factura, facturas, pagos, extracto, fatura,
  faturas, pagamentos, factuur]
# The same places: it says what something may cost, so a second file may be another version of it.
estimated: [estimate, estimates, quote, quotes, quotation, offer, tender, bid, bids, budget, forecast, proposal, boq, bill of quantities,
  cost plan, phasing, planned, price list, schedule of rates, anslag, kalkyle, estimat, tilbud, budsjett, kostnadsoverslag, angebot, kostenschatzung,
  kostenvoranschlag, kalkulation, devis, estimation, presupuesto, oferta, cotizacion, orcamento, offerte, begroting]
# The same places: it is an estimate, although a word of it is among `billed`.
still_to_bill: [bill of quantities, bills of quantities, bill of materials, payment schedule, schedule of payments, payment plan,
  spend profile, spend plan, spend forecast, betalingsplan, zahlungsplan, echeancier, calendario de pagos]
# In the path, title or amount's header of a file without dated rows: it holds the earlier months too.
cumulative: [ytd, year to date, cumulative, accumulated, running total, hittil i ar, akkumulert, kumuliert, cumul, cumule, acumulado]
# In the path of a file that equals another: it is no second site.
copies: [copy, copies, backup, backups, duplicate, archive, download, downloads, again, kopi, kopie, copie, copia, arkiv, archiv]
# In a file's path, title or headers: it confirms a payment, unless it says when or how to pay. Or else it asks for one.
receipt: [receipt, receipts, payment, payments, paid, remittance, kvittering, betalingsbekreftelse, betaling, betalinger, betalt, quittung,
  zahlungsbestatigung, zahlungsbeleg, zahlungen, bezahlt, recu, quittance, paiement, paiements, comprobante de pago, pagos, betaalbewijs]
not_yet_paid: [due, terms, request, reminder, to be paid, not paid, upon receipt, on receipt, application, notice]
invoice: [invoice, invoices, inv, bill, bills, faktura, fakturaer, regning, rechnung, rechnungen, facture, factures, factura, facturas, fatura,
  faturas, factuur]
# In a file's path or title: it sums up other files.
summary: [summary, overview, totals, tracker, recap, oversikt, sammendrag, oppsummering, ubersicht, zusammenfassung, recapitulatif, synthese,
  resumen, resumo, overzicht]
# In a file's name or a row's description: it does not say what is paid for.
any_costs: [cost, costs, total, sum, amount, expenses, spending, utilities, energy, month, months, monthly, year, yearly, annual, by, per, all,
  of, and, for, my, our, sheet, book, kostnader, utgifter, maned, kosten, ausgaben, monat, couts, depenses, mois, costes, gastos, mes]
# In a folder's name: nor does it.
any_folder: [suppliers, vendors, creditors, accounts, finance, files, documents, data, scans, inbox, misc, other, leverandorer, bilag,
  lieferanten, belege, fournisseurs, proveedores, downloads, export, exports, attachments, archive, pdf, csv, purchases, regnskap]
# Beside a word such as `invoice`, or alone, in a letterhead.
own_date: [date, issued, issue, of, dato, fakturadato, datum, rechnungsdatum, fecha]
# Before `payment received`: it is no income.
settled_by: [visa, mastercard, amex, wire, last, previous, prior, total]
# In a file's path, title or supplier. `Amazon`, `Google` and `Microsoft` sell other things too.
clouds: [aws, amazon web services, azure, google cloud, gcp, oracle cloud]
# In a file's path or title: bills for two of these are never one bill.
supplies:
  - [power, electricity, electric, elec, strom, elektrisitet, electricite, electricidad, luz]
  - [gas, gass, erdgas, gaz]
  - [water, vann, wasser, eau, agua]
  - [sewer, sewage, wastewater, avlop, abwasser]
  - [heat, heating, steam, fjernvarme, fernwarme, chauffage, calefaccion]
  - [waste, refuse, trash, avfall, abfall, dechets, basura]
  - [phone, telephone, mobile, telefon, telefono]
  - [internet, broadband, bredband]
# In a file's name: it comes before, or after, the one without the word.
earlier: [old, draft, preliminary, provisional, superseded, original, gammel, utkast, alt, entwurf, vorlaufig, ancien, provisoire, borrador]
later: [corrected, correction, revised, updated, update, amended, reissued, resent, redelivered, fixed, new, latest, final, korrigert, rettet,
  ny, korrigiert, neu, corrige, corrigee, corregido, corregida, corrigido]
# Those of them that also begin the names of places and firms.
also_in_names: [new, old, ny, neu, alt, original]
# In a file's name, before a number.
version: [v, ver, version, rev, revision, versjon]
part: [part, pt, page, chunk, batch, del, teil, partie, parte]
# In a title, before a date or a number. Periods are taken before other dates.
period: [period, month, for, from, periode, zeitraum, abrechnungszeitraum, leistungszeitraum, periodo]
not_the_date: [due, pay by, payable, until, next, printed, exported, generated, since, contract, forfall, forfallsdato, fallig, echeance, vencimiento, vencimento]
invoice_number: [invoice, invoice no, invoice number, bill no, bill number, fakturanr, fakturanummer, rechnungsnummer, rechnungsnr]
# Headers.
booked: [paid, payment, pay, check, cheque, chk, posting, posted, buchungsdatum, zahldatum, zahlungsdatum, betalt, betalingsdato, bokfort,
  bokforingsdato, bogforingsdato, bokforingsdatum, betaldatum, paiement, pago, pagamento]
months: [month, maand, year month, yearmonth, yyyymm, period, billing month, billing period, bill month, invoice month, service month, revenue month, maned, manad, periode,
  monat, abrechnungsmonat, mois, mes, periodo]
# The first and the last day that a bill pays for: one of these words, and otherwise only words of `period_words`.
period_start: [from, start, begin, beginning, fra, fom, fradato, startdato, von, beginn, du, debut, desde, inicio, van]
period_end: [to, end, ending, until, through, thru, til, tom, tildato, slutt, sluttdato, bis, ende, au, fin, hasta, fim, tot]
period_words: [period, billing, bill, billed, invoice, service, supply, usage, charge, read, reading, week, date, of, periode, dato, datum,
  zeitraum, abrechnungszeitraum, leistungszeitraum, periodo, fecha, de, dates, cycle, covered, consumption, fakturaperiode,
  verbrauchszeitraum, lieferzeitraum, facturation]
quarters: [q, qtr, quarter, k, kv, kvartal, quartal, kwartaal, t, trim, trimestre]
half_years: [h, half, halvar, halbjahr, s, semestre]
days: [days, "# days", number of days, no of days, billing days, bill days, billed days, days billed, service days, days of service,
  days in period, dager, antall dager, tage, anzahl tage, jours, dias, dagen]
years: [year, ar, jahr, annee, ano]
fiscal_years: [fiscal year, financial year, fy, fiscal yr, budget year, regnskapsar, geschaftsjahr, wirtschaftsjahr, exercice, ejercicio, boekjaar]
# Beside a use such as kWh, these name the meter. Elsewhere, an EAN is a product's.
connections: [ean, ean code, eancode, pod, aansluiting]
meters: [meter, meter no, meter number, "meter #", meter id, meter code, meter ref, meter serial, meter serial number, meter point, metering point, mpan, mprn,
  nmi, esi id, supply point, service point, maler, malernr, malernummer, malepunkt, malepunkt id, zahler, zahlernummer, zahlpunkt, compteur,
  pdl, contador, medidor, cups, meternummer, premise id, supply number, spid, icp,
  anlaggnings id, anlaggningsid, matarnummer, aftagenummer, marktlokation, malo id, zahlernr]
accounts: [account no, account number, "account #", account id, billing account, customer id, customer no, customer number, kundenr, kundenummer,
  kundennummer, vertragskonto, numero de client, numero de cliente]
# A header, or a value under it.
reading_kinds: [read type, reading type, read status, type of reading, estimated, estimate, estimation, actual, actual read, estimated read,
  actual reading, estimated reading, ableseart, abgelesen, geschatzt, avlest, stipulert, avlast, aflaest, reel, estime, estimada]
# It holds earlier bills too, where a balance stands beside it.
owed: [due, owed, owing, payable, payments]
# Of `balance` in rows.yaml, these may head a column of other things: a comparison, or what is left to pay of this bill.
not_carried_over: [outstanding balance, overdue, arrears, previous bill, last bill, previous charges, previous amount]
# In a header: the table is a payroll.
wages: [salary, salaries, wage, wages, payroll, basic pay, base pay, back pay, gross pay, net pay, take home, overtime]
# Beside a balance: what has been paid of it.
paid: [payment, payments, paid, received]
billed_amounts: [bill, billed, charges, invoiced]
fixed_charges: [standing charge, fixed charge, customer charge, service charge, base charge, basic charge, demand charge, fastledd, grundpreis,
  abonnement, line rental]
# What a meter measured. A header with one of `usage` and one of `usage_units` is the surest.
usage: [usage, consumption, used, units, use, forbruk, verbrauch, consommation, consumo, verbruik, forbrug, forbrukning]
usage_units: [kwh, mwh, therms, therm, ccf, mcf, m 3, gallons, litres, liters, gj]
# Over a table of months: its figures are not money.
counts: [usage, consumption, readings, quantity, quantities, volume, volumes, hours, headcount, fte, emissions, forbruk, verbrauch,
  consommation, consumo, verbruik, forbrug, forbrukning]
# In a file's name or title: it gives money back, with or without a minus.
credit_note: [credit note, credit memo, creditnote, kreditnota, creditnota, gutschrift, avoir, nota de credito, nota di credito]
# In a row's description: it is not scaled to a year.
correction: [correction, adjustment, credit note, refund, reversal, back billing, true up, korreksjon, kreditnota, korrektur, gutschrift, storno, avoir]
annual: [annual, yearly, arlig, jahrlich, jahresbeitrag, jahresgebuhr, annuel, annuelle, anual]
purchase: [one time, one off, onetime, setup fee, set up fee, installation fee, connection fee, engangs, einmalig, einmalige]
quarterly: [quarterly, quarter, qtr, q 1, q 2, q 3, q 4, kvartal, kvartalsvis, quartal, vierteljahrlich, kwartaal, trimestre, trimestriel, trimestral]
# In a bill's name, title or rows: it may be the first of a monthly service, or it is for a piece of work.
services: [month, membership, standing charge, cleaning, hosting, support, maintenance, seats, users, wages, renhold, manedlig, reinigung,
  monatlich, nettoyage, mensuel, limpieza, mensual, schoonmaak, maandelijks]
jobs: [repair, repairs, replacement, installation, renovation, refurbishment, call out, reparasjon, utskifting, montering, reparatur, austausch,
  montage, reparation, remplacement, travaux, reparacion, instalacion, reparatie]
# In a row's description: it has no use of its own.
fees: [charge, charges, fee, fees, levy, surcharge, standing, fixed, rental, rent, subscription, fastledd, avgift, gebyr, grundpreis, grundgebuhr,
  gebuhr, abonnement, frais, cuota, vastrecht]
