# Currencies and scales as people write them, in lower case.
codes: >-
  usd eur gbp nok sek dkk isk chf brl cad aud nzd jpy cny inr npr pkr lkr bdt mxn ars clp cop uyu zar pln czk huf
  ron bgn uah rub sgd hkd twd krw thb myr idr php vnd aed sar qar ils egp ngn kes ghs tzs ugx xof xaf
signs:
  USD: [us$, u$s, u$]
  EUR: [€, euro, euros]
  GBP: [£, sterling, ł]  # The last is a pound sign that has been through another code page.
  BRL: [r$, reais]
  CAD: [c$, ca$, cdn$]
  AUD: [a$, au$]
  NZD: [nz$]
  MXN: [mx$]
  SGD: [s$]
  HKD: [hk$]
  INR: [₹]
  THB: [฿, baht]
  PLN: [zł]
  CZK: [kč]
  KRW: [₩]
  PHP: [₱]
  NGN: [₦]
  IDR: [rp]
  NOK: [nkr]
  NPR: [nrs]
  KES: [ksh, kshs]
  MYR: [rm]
  CHF: [sfr]
  # Signs that several currencies share.
  $: [$, dollar, dollars]
  kr: [kr, kroner, kronor]
  Rs: [rs, ₨]
  ¥: [¥]
shared:
  $: [USD, CAD, AUD, NZD, MXN, ARS, CLP, COP, UYU, SGD, HKD, TWD, BRL]
  kr: [NOK, SEK, DKK, ISK]
  Rs: [INR, NPR, PKR, LKR]
  ¥: [JPY, CNY]
scales:
  1000: [thousand, thousands, tusen, tusener, tausend, tsd, mille, milliers, mil, milhares]
  100000: [lakh, lakhs, lacs]
  1000000: [million, millions, mill, millioner, mio, millionen, mn, mln, millón, millon, millones, milhão, milhao, milhões, milhoes]
  10000000: [crore, crores]
  1000000000: [billion, billions, bn, mrd, milliard, milliards, milliarder, milliarden, bilhão, bilhões, bilhoes]
# Before a scale, these make it an amount: `five million dollars`.
counts: [a, one, two, three, four, five, six, seven, eight, nine, ten, twenty, thirty, forty, fifty, hundred, multi]
# Letters that are a scale only beside a currency, as in MNOK, k€, TEUR and £m.
letters: {k: 1000, t: 1000, m: 1000000, mm: 1000000, b: 1000000000}
# What stands in a cell in place of a number.
blanks: [n/a, na, n.a., "null", none, nil, nan, incl, incl., included, inkl, inkl., inkludert, inclus, incluido, incluso,
  enthalten, free, gratis, offert, no charge, no bid, rate only, not used]
