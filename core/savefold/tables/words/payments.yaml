# Words in a ledger of payments, without accents and in small letters.

# What a supplier's name may gain or lose, and still be that supplier's.
legal_forms: [the, and, ltd, limited, plc, llp, llc, lp, inc, incorporated, corp, corporation, co, company,
  as, asa, ab, aps, oy, gmbh, ag, kg, bv, nv, sa, sas, sarl, srl, spa, sl, lda, ltda, pty, pvt]

# What is paid again and again by design.
regular: [rent, rents, rental, rentals, lease, leases, leasing, instalment, instalments, installment,
  installments, subscription, subscriptions, retainer, weekly, monthly, quarterly, standing order, direct debit,
  service charge, business rates, salary, salaries, payroll, husleie, leie, avdrag, abonnement, miete, loyer,
  alquiler, huur, hyra]

# They tell two payments apart as numbers do.
ordinals: [first, second, third, fourth, final, deposit, balance]
