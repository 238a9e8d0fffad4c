# What tells whether a document's tables hold money. Words have no case or accents, and a star is any letters.
# In a header, a heading, a title or a file's name.
money_words: [cost, costs, costing, price, prices, priced, pricing, budget*, estimate, quote, quotation, offer, invoice*, bill, boq, fee, fees,
  capex, opex, expenditure, expenses, "*kost", "*kosten", kosten*, "*kostnad*", "*pris", "*priser", pris*, "*budsjett*", "*overslag", "*kalkyle", "*kalkyl", "*tilbud",
  faktura*, regning, "*preis", "*preise", preis*, "*angebot", rechnung, schlussrechnung, haushalt*, cout, couts, prix, devis, facture,
  precio*, presupuesto, cotizacion, factura, custo, custos, preco*, orcamento, fatura, "*begroting", "*offerte", offert, factuur, "*raming",
  preventivo, offerta, fattura, estimativo, oferta, kosztorys*, wycena, nabidka, rozpocet, "*tarjous", lasku, kustannus*, teklif*, fiyat*,
  "*ajanlat", szamla, deviz]
# Anywhere in a short document: the terms of a sale, and names for tax that the rows' list lacks.
sale_words: [payable, pay, payment, zahlbar, zahlung*, skonto, betaling*, betalning*, forfall*, paiement, reglement, acompte, ht, ttc,
  pago, pagamento, btw, alv, dph, kdv, afa]
# Before `in` and a currency, as in "All figures are in NOK".
figure_words: [figures, amounts, sums, values, costs, tall, belop, summer, belopp, betrage, angaben, montants, importes, valores]
# These say that a table holds something else, as does a unit.
measure_words: [area, areas, volume, volumes, length, width, weight, mass, carbon, co, kgco, tco, emissions, "*areal", "*volum", lengde, bredde, vekt,
  utslipp, "*flache", "*flachen", volumen, lange, breite, gewicht]
