# Currencies and scales as people write them, in lower case. Babel gives the codes and the international signs.
# These codes are also words or abbreviations.
ordinary_words: [all, amd, awg, bam, bob, bsd, btn, cdf, crc, cup, cve, dop, ern, etb, gel, gip, kgs, lak, lsl, mad, mdl, mnt, mop,
  mro, mur, nad, nio, pab, pen, scr, sdg, shp, sle, sos, srd, ssp, std, stn, svc, tmt, top, try, wst, ang, cuc, yer]
# Local signs and names.
signs:
  USD: [us$, u$s, u$]
  EUR: [euro, euros]
  GBP: [sterling, ł]  # The last is a pound sign that has been through another code page.
  BRL: [reais]
  CAD: [c$, cdn$]
  AUD: [au$]
  SGD: [s$]
  THB: [฿, baht]
  PLN: [zł]
  CZK: [kč]
  NGN: [₦]
  IDR: [rp]
  NOK: [nkr]
  NPR: [nrs]
  KES: [ksh, kshs]
  MYR: [rm]
  CHF: [sfr]
  RUB: [₽, руб]
  UAH: [₴, грн]
  TRY: [₺]
  KZT: [₸]
  JPY: [円]
  CNY: [元, rmb]
  KRW: [원]
  BGN: [лв]
  # Signs that several currencies share.
  $: [$, dollar, dollars]
  kr: [kr, kroner, kronor]
  Rs: [rs, ₨]
  ¥: [¥]
shared:
  $: [USD, CAD, AUD, NZD, MXN, ARS, CLP, COP, UYU, SGD, HKD, TWD, BRL, DOP, JMD, TTD, XCD, BBD, BSD, FJD, NAD]
  kr: [NOK, SEK, DKK, ISK]
  Rs: [INR, NPR, PKR, LKR, MUR, SCR]
  ¥: [JPY, CNY]
scales:
  1000: [thousand, thousands, tusen, tusener, tausend, tsd, mille, milliers, mil, milhares]
  100000: [lakh, lakhs, lacs]
  1000000: [million, millions, mill, millioner, mio, millionen, mn, mln, millón, millon, millones, milhão, milhao, milhões, milhoes]
  10000000: [crore, crores]
  1000000000: [billion, billions, bn, mrd, milliard, milliards, milliarder, milliarden, bilhão, bilhões, bilhoes]
# Hundredths of a currency. The short ones count only in brackets, after `in` or per unit, and a letter may also number a column.
hundredths: [cents, pence, pennies, øre, öre, centavos, centimes, céntimos, centimos, centesimi, groszy, grosze, rappen, paise, eurocent,
  eurocents, gbx, ¢]
short_hundredths: [cent, ct, cts, p, c]
# Before a scale, these make it an amount: `five million dollars`.
counts: [a, one, two, three, four, five, six, seven, eight, nine, ten, twenty, thirty, forty, fifty, hundred, multi]
# Letters that are a scale only beside a currency, as in MNOK, k€, TEUR and £m.
letters: {k: 1000, t: 1000, m: 1000000, mm: 1000000, b: 1000000000}
# Signs that are money only right before a number.
prefixes: {R: ZAR}
# What stands in a cell in place of a number that is not known, and in place of one that is nothing.
unknown: [n/a, na, n.a., "null", nan]
blanks: [none, nil, incl, incl., included, inkl, inkl., inkludert, inclus, incluido, incluso,
  enthalten, free, gratis, offert, no charge, no bid, rate only, not used]
# Written for an amount that is still to come.
open: [tbd, tbc, tba, "?", "??", "???", pending, unknown, offen, ukjent]
