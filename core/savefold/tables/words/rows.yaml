# What the label of a row means. Case, accents and punctuation do not matter.
total: [total, grand total, net total, gross total, sub total, sous total, totals, subtotal, subtotals, sum, carried forward, brought forward, carried to, to collection, to summary, totalt,
  totalsum, delsum, sluttsum, totalpris, totalkostnad, totale, i alt, til sammen, overfort, summe, zwischensumme, gesamtsumme,
  endsumme, nettosumme, bruttosumme, titelsumme, angebotssumme, gesamt, insgesamt, gesamtbetrag, gesamtkosten, gesamtpreis,
  nettobetrag, bruttobetrag, endbetrag, rechnungsbetrag, ubertrag, totaux, montant ht, montant ttc, net a payer, a reporter, suma,
  totales, base imponible, soma, totais, amount due, balance due, amount payable, totaal, subtotaal, summa,
  razem, ogolem, celkem, toplam, ialt, итого, всего, 合計, 小計, 合计, 小计]
not_total: [lump sum, provisional sum, cost sum, pc sum, rund sum, contingency sum, total station, estacao total, estacion total,
  station totale, suma alzada]
# A total that more may follow.
partial: [subtotal, sub total, subtotals, delsum, zwischensumme, sous total, parcial, carried forward, brought forward, overfort, ubertrag, a reporter]
# Words that add nothing to `total`, `VAT` and the like.
fillers: [due, payable, pay, this, invoice, current, new, charges, thank, you, your, grand, sub, sous, net, gross, amount, price, cost, costs, value, bid, base, estimate, estimated, project, contract, budget,
  construction, works, work, page, section, part, bill, chapter, all, items, overall, final, of, for, the, and, on, at, to, add,
  rate, allowance, expenses, expenditure, operating, contractor, contractors, s, a, b, c, d, e, f, i, ii, iii, iv, v, pa, prosjekt,
  kapittel, side, kostnader, utgifter, belop, og, netto, brutto, titel, los, seite, kosten, und, gesetzl, general, generale, ht, ttc,
  lot, de, du, des, et, montant, capitulo, presupuesto, importe, del, y, geral, valor, do, da, orcamento, obra, "%"]
tax: [vat, sales tax, tax, gst, hst, pst, cgst, sgst, value added tax, mva, merverdiavgift, moms, mwst, ust, mehrwertsteuer,
  umsatzsteuer, tva, iva, igv, icms, iss]
markup: [markup, mark up, overhead, overheads, profit, oh p, o p, margin, paslag, fortjeneste, zuschlag, wagnis, gewinn, gemeinkosten,
  marge, frais generaux, gastos generales, beneficio industrial, utilidad, bdi, lucro]
contingency: [contingency, contingencies, risk allowance, risk reserve, management reserve, uforutsett, uforutsette,
  usikkerhetsavsetning, unvorhergesehenes, imprevus, aleas, imprevistos, contingencia, contingencias]
credit: [discount, rebate, less, deduct, deduction, credit, credits, rabatt, fradrag, nachlass, skonto, abzug, remise, rabais, descuento, desconto]
# A row that starts or ends so may be a credit, whatever else it says.
reduction: [discount, discounts, rebate, less, deduct, deduction, rabatt, fradrag, nachlass, skonto, abzug, remise, rabais, descuento, desconto]
# Over a column: it lowers the cost, as a retention or a deduction from wages does not.
discount: [discount, discounts, rebate, rebates, rabatt, nachlass, remise, rabais, korting, sconto]
# What a bill carries over from earlier bills.
balance: [previous balance, prior balance, opening balance, last balance, balance forward, balance brought forward, previous bill, last bill,
  beginning balance, starting balance, balance b f, balance b fwd, balance from previous statement, balance from last statement,
  previous statement balance, last statement balance,
  previous charges, previous amount, past due, overdue, arrears, outstanding balance, forrige saldo, tidligere saldo, saldovortrag,
  alter saldo, solde precedent, solde anterieur, saldo anterior]
# Beside such a balance, or below the total, these settle the bill and do not change its costs.
payment: [payment, payments, paid, received, deposit, advance, prepayment, retention, retainage, previous, previously, certified, cash, change,
  card, innbetaling, innbetalt, betalt, forskudd, zahlung, zahlungseingang, anzahlung, abschlag, paiement, recu, acompte, reglement, pago,
  recibido, anticipo, pagamento, recebido]
# On a statement, against the sign of its charges: the balance is paid off.
paying: [payment, payments received, pymt, pmt, epayment, autopay, auto pay, directpay, direct debit, innbetaling, inbetalning, indbetaling,
  zahlung, zahlungseingang, lastschrift, paiement, prelevement, pago, pagamento, betaling]
ways_to_pay: [received, automatic, auto, online, internet, web, mobile, phone, electronic, e, faster, bank, transfer, ach, bacs, eft, dd, check,
  cheque, card, debit, by, from, via, ref, "no", "#", cr, full, balance, minimum, account, mottatt, erhalten, ihre, recu, votre, recibido, su, recebido]
# Beside one of `paying`: it is a reward for paying so.
inducement: [discounts, incentive, saving, payment savings, autopay savings, paperless]
# Beside one of `paying`, it is the one who was paid that speaks.
thanks: [thank, thanks, thankyou, payment received, payments received, takk, tack, dank, danke, merci, gracias, obrigado]
# These may stand beside the name of the card's issuer.
paying_off: [autopay pymt, autopay payment, automatic payment, electronic payment, online payment, online pymt, internet payment,
  mobile payment, mobile pymt, directpay]
statistic: [average, mean, median, count, gjennomsnitt, durchschnitt, moyenne, promedio]
optional: [optional, opsjon, alternativposition, eventualposition, bedarfsposition, opcional, optionnel]
option: [optional, option, options, alternate, alternates, add alternate, additive alternate, alternative, alternatives, opsjon, opsjoner,
  alternativ, alternativposition, eventualposition, bedarfsposition, variante, opcional, opcion, opcao]
rate: [rate, percent, percentage, factor, sats, prosent, satz, prozent, faktor, taux, tasa, taxa]
summary: [summary, overview, recap, sammendrag, zusammenstellung, zusammenfassung, ubersicht, recapitulatif, resumen, resumo]
refund: [refund, refunds, refunded, return, returned, returns, rebate, discount, reversal, reversed, credit note, credit memo,
  credit for, overpayment, refusjon, kreditnota, retur, tilbakebetaling, rabatt, gutschrift, erstattung, ruckerstattung, storno, avoir, remboursement, reembolso,
  devolucion, devolucao, estorno]
# Headers of the column that stands against the debits.
credit_side: [credit note, credit memo, credited, credit, credits, cr, kredit, haben, credito, haber, refund, refunds, refunded, refusjon, erstattung, reembolso, paid in, money in]
charge: [shipping, freight, delivery, postage, transport, handling, installation, fee, fees, rounding, frakt, porto, gebyr, avrunding,
  versand, versandkosten, fracht, lieferung, livraison, port, envio, flete, frete]
# Figures worked out from a total, or payments against it.
derived: [balance, deposit, paid, advance, retention, remaining, difference, variance, average, per, surplus, deficit, say, rounded,
  budget, available, left, number of, rest, differanse, betalt, forskudd, gjennomsnitt, pr, saldo, anzahlung, differenz, pro, acompte, solde, reste,
  anticipo, diferencia, sinal, diferenca]
# What a footnote that gives a scale speaks of.
figures: [amounts, figures, numbers, values, tall, belop, betrage, angaben, werte, montants, chiffres, importes, cifras, valores]
of_which: [of which, thereof, herav, hvorav, davon, darunter, dont, de los cuales, dos quais]
# For statements and budgets that hold income as well as costs.
income: [revenue, revenues, sales, income, turnover, receipts, funding, inntekt, inntekter, driftsinntekter, salgsinntekter,
  salgsinntekt, einnahme, einnahmen, ertrag, ertrage, umsatz, umsatzerlose, einzahlungen, recette, recettes, produits,
  chiffre d affaires, ingreso, ingresos, ventas, receita, receitas]
spending: [cost, costs, expense, expenses, expenditure, expenditures, outgoings, spending, depreciation, amortization, marketing,
  selling, administrative, research, salaries, wages, utgift, utgifter, kostnad, kostnader, driftskostnader, driftsutgifter,
  varekostnad, lonnskostnad, ausgabe, ausgaben, aufwand, aufwendungen, auszahlungen, kosten, depense, depenses, charges, gasto,
  gastos, costes, costos, despesa, despesas, custos]
# The two sides of a budget. `Sales` and `Marketing` may as well be departments.
inflow: [revenue, revenues, income, receipts, funding, turnover, inntekt, inntekter, driftsinntekter, einnahme, einnahmen, einn, ertrag,
  ertrage, einzahlung, einzahlungen, recette, recettes, produits, ingreso, ingresos, receita, receitas, entrata, entrate, inkomsten,
  inkomst, indtaegt, przychod, prijem, gelir, pemasukan, доход, доходы, 収入, 收入]
outflow: [cost, costs, expense, expenses, expenditure, expenditures, outgoings, spending, utgift, utgifter, kostnad, kostnader,
  driftskostnader, driftsutgifter, ausgabe, ausgaben, ausg, aufwand, aufwendungen, auszahlung, auszahlungen, kosten, depense, depenses,
  charges, gasto, gastos, costes, costos, despesa, despesas, custos, egreso, egresos, uscita, uscite, spesa, spese, uitgave, uitgaven,
  udgift, wydatek, vydaj, gider, pengeluaran, расход, расходы, 支出]
# A status that says that a row was never paid.
void: [void, voided, cancelled, canceled, declined, failed, kansellert, annullert, storniert, annule, annulee, anulado, anulada,
  cancelado, cancelada, annullato]
gross_result: [gross profit, gross margin, bruttofortjeneste, dekningsbidrag, rohertrag, marge brute, margen bruto, lucro bruto]
# Matched at the start of a label, from which `loss` after `income` and the like is dropped.
result: [operating income, operating profit, operating loss, operating earnings, operating result, operating margin, income from operations,
  loss from operations, earnings from operations, profit from operations, income from continuing, loss from continuing,
  earnings from continuing, income before, loss before, earnings before, profit before, net income, net loss, net earnings,
  net profit, net operating income, net result, surplus, deficit, driftsresultat, resultat, arsresultat, overskudd, underskudd,
  betriebsergebnis, jahresuberschuss, jahresergebnis, ergebnis, uberschuss, resultado, lucro liquido, lucro operacional]
