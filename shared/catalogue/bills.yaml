# What a series of bills shows by itself. docs/bills.md describes each search and its thresholds.

kinds:
  paid-for-no-use:
    title: Stop paying for no use
    description: >-
      These are billed again and again with a quantity of zero. Unless one stands by for an emergency, have it
      disconnected or cancelled.
    finder: no_use
    lever: quantity
    limit: 1
    sources: The amounts come from the project's own bills. A fee for disconnecting is not counted.

  unit-price-rise:
    title: Question a rise in price
    description: >-
      A unit costs more than it did. If the contract does not allow the rise, or the supplier takes it back, the
      difference is saved.
    finder: price_rises
    lever: price
    limit: 1
    excludes: price-above-peers
    sources: The amounts come from the project's own bills.

  price-above-peers:
    title: Question a price above like ones
    description: >-
      A unit costs more here than on like meters, or than from other suppliers of the same item. Ask for their
      tariff or their price.
    finder: prices_above_peers
    lever: price
    limit: 1
    sources: The amounts come from the project's own bills.

  cost-jump:
    title: Look into a jump in cost
    description: >-
      The cost has stepped up and stayed there. If a leak, a fault or something left running is the cause,
      putting it right saves the difference.
    finder: cost_jumps
    lever: quantity
    limit: 1
    sources: The amounts come from the project's own bills.
