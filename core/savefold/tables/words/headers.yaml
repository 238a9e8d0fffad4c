# What a column header means, in English, Norwegian, German, French, Spanish and Portuguese.
# The headers of figures are also known in Dutch, Italian, Swedish, Danish, Polish, Czech, Turkish, Indonesian, Russian,
# Chinese and Japanese.
# Case, accents, punctuation, currencies and remarks in brackets do not matter.
# A header that only contains a name is a weaker match, and the longest name in it wins.
roles:
  code: [code, item code, item no, item number, "item #", item id, item, "no", "#", s n, sn, s no, sl no, sr no, id, line, line no,
    line number, line id, ln num, cost code, pay item, bid item, wbs, ref, sku, part number, part no, pos, position,
    kode, nr, post, postnr, post nr, postnummer, prosess, prosesskode, varenr, pos nr, oz, ordnungszahl, artikelnummer, art nr,
    n, poste, article, no de prix, codigo, cod, partida, clave, num]
  description: [description, item description, description of work, description of item, work description, desc, particulars,
    details, name, item name, title, text, activity, task, work item, line item, product, material, service, component, narrative, bez,
    purpose, expense, items, beskrivelse, tekst, navn, betegnelse, aktivitet, vare, produkt, hva, beschreibung, bezeichnung,
    kurztext, verwendungszweck, leistung, leistungsbeschreibung, artikel, benennung, designation, libelle, intitule, produit, prestation, objet,
    descripcion, concepto, detalle, nombre, resumen, denominacion, descricao, discriminacao, especificacao, servico, servicos, nome]
  quantity: [quantity, qty, quant, qnty, estimated quantity, total quantity, total qty, count, hours, days, volume, number of units,
    no of units, seats, mengde, antall, ant, timer, menge, anzahl, stunden, quantite, qte, qt, cantidad, cant, medicion,
    quantidade, qtd, qtde, aantal, hoeveelheid, quantita, qta, antal, mangd, ilosc, mnozstvi, pocet, miktar, adet, количество, кол во, 数量]
  unit: [unit, units, uom, unit of measure, measure, enhet, enh, einheit, me, mengeneinheit, unite, u, unidad, ud, um, unidade,
    und, unid, un]
  unit_price: [unit price, unit cost, unit amount, unit rate, rate, price per unit, cost per unit, price each, cost each, each, bid price,
    price per, cost per, per unit, hourly rate, enhetspris, enh pris, stykkpris, pris per, pris pr, timepris, sats,
    einheitspreis, einzelpreis, stuckpreis, ep, e preis, preis pro, preis je, prix unitaire, prix unit, cout unitaire, pu, p u,
    tarif, precio unitario, costo unitario, coste unitario, valor unitario, p unitario, p unit, preco unitario, preco unit,
    custo unitario, valor unit, custo unit, unitario, prijs per stuk, stukprijs, eenheidsprijs, prezzo unitario, a pris, styckpris, enhedspris,
    cena jednostkowa, cena jedn, jednotkova cena, birim fiyat, harga satuan, 単価, 单价]
  # A unit price beside a quantity, and an amount without one.
  price: [price, pris, preis, prix, precio, preco, manedspris, arspris, monatspreis, prijs, prezzo, cena, fiyat, harga, цена]
  # The amount, unless a quantity stands beside it: then it may be either.
  cost: [cost, costs, salary, wages, gehalt, salaire, salario, kostnad, kostnader, kosten, cout, couts, coste, costo, custo, arskostnad, manedskostnad, engangskostnad,
    jahreskosten, monatskosten, einmalkosten]
  amount: [amount, total, total amount, total price, total cost, line total, line amount, subtotal, sub total, extension, extended, ext amount,
    ext price, ext cost, extended price, extended cost, net, net amount, gross, sum, value, spend, spent, expenditure, expenses,
    budget, estimate, actual, actuals, forecast, paid, payment, debit, debits, debet, debito, debe, charge, fee, annual cost, adopted, proposed,
    belop, totalt, totalpris, total pris, totalsum, budsjett, regnskap, utgift, utgifter, anslag, betrag, gesamt, gesamtpreis,
    gesamtbetrag, gesamtkosten, gp, g preis, summe, netto, brutto, ansatz, plan, ist, soll, ergebnis, ausgaben, aufwand, wert,
    montant, prix total, cout total, depenses, importe, monto, precio total, costo total, coste total, presupuesto, gasto, gastos,
    parcial, base imponible, valor, valor total, preco total, custo total, montante, orcamento, despesa, despesas, bedrag, totaal, totaalprijs,
    importo, totale, belopp, summa, belob, wartosc, kwota, castka, celkem, cena celkem, tutar, toplam, jumlah harga, total harga, сумма, стоимость, 金額, 金额]
  category: [category, cost category, type, expense type, expenditure type, cost type, group, trade, discipline, kategori,
    kostnadstype, fag, kategorie, kostenart, kostengruppe, kontengruppe, gewerk, categorie, lot, categoria, rubro, tipo, grupo]
  section: [section, chapter, kapittel, abschnitt, chapitre, capitulo, etapa]
  supplier: [supplier, supplier name, vendor, vendor name, payee, merchant, merchant name, beneficiary, creditor, leverandor,
    lieferant, kreditor, fournisseur, proveedor, fornecedor, favorecido, credor, leverancier, crediteur, fornitore, leverantor, leverandornavn,
    leverantorsnamn, lieferantenname, kreditorenname, zahlungsempfanger, beguenstigter, begunstigter, toimittaja, toimittajan nimi,
    payee name, creditor name, beneficiary name]
  reference: [reference, transaction number, transaction no, transaction id, transaction ref, transaction reference, transaction,
    trans no, invoice, invoice number, invoice no, "invoice #", invoice id, invoice ref, document number, voucher, voucher number,
    payment reference, check number, fakturanr, fakturanummer, faktura, bilag, bilagsnr, rechnungsnummer, rechnungsnr, belegnummer,
    beleg, facture, numero de facture, factura, nota fiscal, fatura, factuurnummer, factuurnr, numero fattura, fattura]
  date: [date, payment date, invoice date, date paid, date of payment, dato, fakturadato, datum, belegdatum, rechnungsdatum, factuurdatum, fecha, data]
  status: [status, stage, line status, contract status, procurement status, stadium, statut, estado, situacao]
  currency: [currency, currency code, ccy, valuta, wahrung, devise, monnaie, moneda, divisa, moeda]
  # Its values may be alternatives to each other.
  variant: [bidder, bidder name, contractor, tenderer, rank, year, fiscal year, financial year, budget year, fy, scenario, version,
    revision, option, alternative, tilbyder, ar, aar, alternativ, versjon, bieter, rang, jahr, haushaltsjahr, variante,
    soumissionnaire, annee, exercice, licitante, licitador, ano, ejercicio, exercicio]
  tax: [vat, tax, gst, cgst, sgst, igst, hst, pst, sales tax, vat amount, tax amount, tax total, tax rate, vat rate, irrecoverable vat, mva, moms, mva belop, mwst, ust, steuer,
    tva, montant tva, iva, btw, dph, kdv, ppn, ндс]
  # Numbers that are not what something costs.
  other: ["%", percent, percentage, pct, share, weight, variance, difference, change, balance, remaining, cumulative, running total,
    discount, skonto, exchange rate, fx rate, income, revenue, credit, saving, savings, notes, note, remarks, comment, comments, link, url,
    prosent, andel, avvik, rabatt, inntekt, inntekter, kommentar, merknad, prozent, anteil, abweichung, differenz,
    einnahmen, ertrag, ertrage, haben, bemerkung, remise, ecart, taux, recettes, descuento, porcentaje, diferencia, ingresos,
    kumuliert, kumulierte, akkumulert, cumul, cumule, acumulado, desconto, peso, saldo, receita, receitas]
# Next to a supplier's number, and in place of a supplier among invoices.
party_names: [name, name 1, navn, namn, naam, nom, nombre, nome]
contacts: [contact, contact name, contactname, kontakt]
# `Business unit cost` is no unit cost.
departments: [business unit, org unit, organisation unit, organization unit, organisational unit, organizational unit, operating unit]
# A word that ends in one of these is read as two, as `Nettobetrag` is.
compound_ends: [betrag, belop, belopp, belob, bedrag]
# Rows that are described by nothing but such a column may be choices, of which one counts.
choices: [option, alternative, scenario, configuration, variant, version, bidder, tenderer, alternativ, tilbyder, variante, szenario,
  bieter, soumissionnaire, opcion, escenario, licitante, opcao, cenario]
# A header with one of these words names or numbers something, so it is not money.
labels: [number, num, "no", nr, nummer, numero, id, code, kode, codigo, ref, reference, type, centre, center, area, registration,
  postcode, zip, phone, account, konto, line, item, page, element]
# With one of these words, a column of dates is not when the cost arose, unless it is of a span that is billed.
deadlines: [contract, lease, end, ends, expiry, expires, expiration, renewal, renews, due, until, deadline, termination, review, notice,
  warranty, valid, birth, sluttdato, utlop, utloper, forfall, forfallsdato, ende, vertragsende, vertragsbeginn, ablauf, fallig,
  falligkeit, gultig, fin, echeance, contrat, contrato, vencimiento, caducidad, vencimento, validade]
billed_spans: [period, billing, bill, usage, charge, service, week, month, periode, periodo]
# `Total excl. VAT` is an amount, not a tax.
with_or_without: [incl, including, inc, inclusive, excl, excluding, ex, exc, exclusive, with, without, before, after, net, plus, inkl,
  eks, ekskl, exkl, med, uten, u, m, mit, ohne, zzgl, hors, avec, con, sin, com, sem, incluido]
# Words that head figures of any kind, so alone they do not show that a table holds costs.
vague: [value, total, sum, net, gross, actual, forecast, estimate, plan, ist, soll, wert, valor, totalt, gesamt, summe, ergebnis]
# In a report, these too head figures of any kind.
neutral: [rate, each, subtotal, extension, extended, actuals, adopted, proposed, charge, spent, netto, brutto, anslag, ansatz, aufwand,
  totalsum, totaal, totale, summa, celkem, toplam, parcial, sats, ep, gp, pu]
# Values in a column that mark rows as alternatives.
versions: [budget, actual, actuals, plan, forecast, adopted, proposed, revised, budsjett, regnskap, ist, soll, ansatz, ergebnis,
  rechnung, prevu, realise, previsto, ejecutado, realizado]
# Beside a supplier, these name who paid, which does not describe what was bought.
payers: [body name, name of body, organisation name, organization name, authority name, local authority name, council name, entity name]
# Values in a column that mark a row as a credit, and those that stand against them.
credit_marks: [credit, c, cr, crdt, k, h, haben, kredit, bij, credito, haber, avere, refund, return, credit note, credit memo, creditnote,
  reversal, rebate, kreditnota, gutschrift, storno, avoir, abono, estorno, "-"]
# Values in a column that say what kind of entry a row is. A remark in brackets does not matter.
documents:
  bill: [bill, invoice, purchase invoice, supplier invoice, vendor invoice, vendor bill, faktura, rechnung, eingangsrechnung, facture, factura]
  purchase: [sale, purchase, charge, card purchase]
  expense: [expense, cash expense, check, cheque]
  credit note: [credit note, credit memo, purchase credit, purchase credit note, supplier credit, supplier credit note, vendor credit,
    bill credit, bill credit note, kreditnota, gutschrift, avoir]
  payment: [payment, payments, payment credit, betaling, zahlung, paiement, pago]
  bill payment: [bill payment, bill pmt check, bill pmt c card, bill pmt ccard, purchase payment, supplier payment, vendor payment,
    invoice payment, payment on account, purchase payment on account]
# These bill payments may also be for something that had no bill.
to_any_supplier: [supplier payment, vendor payment]
# The same in Sage and SAP. They are also countries and units, so they count only under one of `document_headers`,
# with no other words than `document_words`.
document_codes: {pi: bill, pc: credit note, pd: credit note, pp: bill payment, pa: bill payment, pr: bill payment,
  kr: bill, re: bill, kg: credit note, kz: bill payment, zp: bill payment}
document_headers: [type, tp, typ, ty, belegart, blart]
document_words: [document, doc, transaction, trans, tran, txn, journal, entry, accounting, of, code]
debit_marks: [debit, d, dr, db, dbit, s, soll, debet, af, debito, debe, dare, "+"]
exchange_rates: [exchange rate, fx rate, fx, rate, conversion rate, kurs, valutakurs, wechselkurs, taux de change, tipo de cambio, cambio]
# Headers that give the letter for income, then the letter for spending.
sides: [e a, i e, r e, r d]
categories:
  labour: [labour, labor, arbeid, lohn, main d oeuvre, mano de obra, mao de obra]
  materials: [material, materials, materialer, materiell, materialien, materiaux, materiales, materiais]
  equipment: [equipment, utstyr, gerate, equipement, equipo, equipos, equipamento, equipamentos]
  subcontract: [subcontract, subcontractor, underentreprise, nachunternehmer, sous traitance, subcontrata, subempreitada]
# In the header of an amount with tax, unless it has one of the next too.
with_tax: [incl, inkl, ttc, gross, brutto, vat, mva]
without_tax: [ex, exc, excl, excluding, before, pre, net, without, eks, ekskl, exkl, uten, netto]
