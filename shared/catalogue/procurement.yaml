# Buying, in any field, and errors that the lines prove by themselves.
# docs/catalogue.md describes the format. Every `start` is a generic value: replace it with your own.

lines:
  supplier_spend:
    where: {supplier: "*"}
    unless: [pension*, salar*, payroll, rates, rent, pensjon*, lønn*, husleie]

kinds:
  duplicate-charge:
    title: Recover a repeated charge
    description: >-
      The same amount was charged twice. If the invoices show one charge, cancel or reclaim the
      repeat. The money comes back once.
    finder: duplicates
    lever: quantity
    limit: 1
    one_off: true
    sources: The amount is exact, and comes from the project's own rows.

  amount-above-quantity-times-price:
    title: Correct an amount above quantity x price
    description: >-
      The amount is higher than its own quantity and unit price give, by more than rounding explains. If those
      two are right, the difference is not owed.
    finder: overstated_amounts
    lever: price
    limit: 1
    sources: The amount is exact, and comes from the project's own row.

  consolidate-sourcing:
    title: Buy one category from fewer suppliers
    description: Tender the whole category at once, and give the volume to the best one or two.
    lever: price
    limit: 0.2
    quiet: true
    facts:
      fragmented_spend:
        type: lines
        means: one category that many suppliers share and no contract binds, by its name or its lines' ids
        example: "[Office supplies]"
      consolidation_saving:
        type: share
        means: what one tender saves on that spend
        start: {low: 0.05, likely: 0.1, high: 0.2}
    when:
      supplier_spend.suppliers >= 4: It takes at least four suppliers
    reduces:
      supplier_spend: consolidation_saving
    implementation_cost: {low: 0.01, likely: 0.015, high: 0.02, of: supplier_spend.cost}
    life_years: 4
    excludes: [off-contract-buying, retender-single-bid, price-above-reference]
    sources: >-
      Savings of 5 to 20% were seen in excerpts of public reports, which were not opened. The cost of the tender
      is a language model's estimate.

  retender-single-bid:
    title: Tender again for more than one bid
    description: Only one bid came in. A longer notice or looser terms may draw others, at the price of a delay.
    stages: estimate
    lever: price
    limit: 0.1
    quiet: true
    facts:
      bids_received:
        type: number
        means: how many valid bids came in
        example: "1"
      competition_saving:
        type: share
        means: what a second bidder takes off the price
        start: {low: 0, likely: 0.061, high: 0.1}
    when:
      bids_received == 1: This is for a tender that drew exactly one bid
    reduces:
      any_line: competition_saving
    implementation_cost: {low: 0.005, likely: 0.01, high: 0.03, of: any_line.cost}
    life_years: 4
    excludes: price-above-reference
    sources: >-
      6.1% and 10% were seen in excerpts of two versions of one study, which was not opened. The low value and
      the cost of the delay are a language model's estimates.

  off-contract-buying:
    title: Buy through the framework agreement
    description: These lines are bought outside an agreement that covers them.
    stages: [estimate, operating]
    lever: price
    limit: 0.25
    quiet: true
    facts:
      off_contract:
        type: lines
        means: the lines that a framework agreement covers, but that are bought outside it
      off_contract_premium:
        type: share
        means: how much more is paid outside the agreement
        start: {low: 0.12, likely: 0.15, high: 0.18}
    reduces:
      any_line: off_contract_premium / (1 + off_contract_premium)
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.1, of: saving}
    life_years: 4
    excludes: price-above-reference
    sources: >-
      Premiums of 12 to 18% were seen in excerpts of public reports, which were not opened. The cost is a
      language model's estimate.
