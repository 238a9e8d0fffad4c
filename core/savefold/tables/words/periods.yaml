# How often an amount falls due, by the times a year. Case, accents and punctuation do not matter.
times:
  0: [one off, oneoff, one time, onetime, once, once off, non recurring, nonrecurring, upfront, up front,
    setup, engang, engangs, engangskostnad,
    engangsbelop, einmalig, einmalige, einmalkosten, ponctuel, une fois, pago unico, unica vez, pagamento unico]
  1: [annual, annually, annualised, annualized, yearly, p a, recurring, arlig, arlige, arskostnad, arspris, jahrlich, jahrliche,
    jahreskosten, jahresbetrag, annuel, annuelle, annuels, anual, anuales, anuais]
  2: [semi annual, semi annually, semiannual, half yearly, twice a year, halvarlig, halbjahrlich, semestriel, semestral]
  4: [quarterly, kvartalsvis, vierteljahrlich, quartalsweise, trimestriel, trimestrielle, trimestral]
  12: [monthly, pcm, manedlig, manedlige, manedspris, manedskostnad, monatlich, monatliche, mtl, monatskosten, monatspreis, mensuel,
    mensuelle, mensuels, mensual, mensuales, mensal, mensais]
  26: [fortnightly, biweekly, bi weekly]
  52: [weekly, ukentlig, wochentlich, hebdomadaire, semanal]
# These are a frequency after `per` or a slash, and otherwise a length of time.
spans:
  1: [year, years, yr, annum, ar, jahr, jahre, an, ano, anos, год]
  4: [quarter, quarters, kvartal, quartal, trimestre]
  12: [month, months, mo, mth, mnd, maned, maneder, monat, monate, mois, mes, meses, мес, месяц]
  52: [week, weeks, wk, uke, uker, woche, wochen, semaine, semaines, semana, semanas]
counts: [quarters, months, maneder, monate, meses, weeks, uker, wochen, semaines, semanas]
per: [per, pr, pro, je, par, por, al]
# Beside a frequency, these make it some other one.
irregular: [bi, tri, semi, twice, times, every, two, three, four, five, ten]
duration: [duration, term, periods, varighet, dauer, laufzeit, duree, duracion, duracao, prazo]
# Headers of a column that gives each row's frequency.
headers: [frequency, period, periode, billing, billed, cycle, recurrence, recurs, interval, per, frekvens, intervall, hyppighet, turnus, rhythmus,
  zahlweise, frequence, periodicite, frecuencia, periodicidad, frequencia, periodicidade]
# A quantity of these is no count of periods.
things: [seat, seats, user, users, licence, licences, license, licenses, fte, headcount, brukere, lisenser, nutzer, lizenzen, usuarios]
