# Cases that freeze the validator. Every expected figure was worked out apart from the code.
#
# lines: [code, quantity, unit price]. project, constraints and measures are as in a bundle; costs are
# exact unless a case sets `uncertainty`. Each measure's `expect` holds paths into its result.
# `combined` is the joint P50. `within` is the relative tolerance, where a case is simulated or rounded.

- name: a claim under the default ceiling validates, and one above it is rejected
  lines: &road [["03.1", 3100, 180], ["05.2", 4300, 215]]
  measures:
    - effects: &both [{line: "03.1"}, {line: "05.2"}]
      claimed_saving: 200000
      expect: {status: validated, ceiling: 444750, saving.p10: 200000, saving.p90: 200000}
    - effects: *both
      claimed_saving: 800000
      expect: {status: rejected, step: claim, ceiling: 444750}
    - effects: *both
      claimed_saving: 1482501
      expect: {status: rejected, step: shape}

- name: four claims that each pass compound rather than add
  lines: *road
  measures:
    - &claim {effects: *both, claimed_saving: 400000, expect: {status: validated}}
    - *claim
    - *claim
    - *claim
  combined: 1061068

- name: off-hours, resizing and a commitment stack to 89.6%
  within: 0.0005
  project: {recurs: yearly}
  lines: [[vm, 1, 100000]]
  constraints: [{lines: [vm], max_reduction: 1}]
  measures:
    - {effects: [{line: vm, reduction: 0.7023810}], expect: {saving.p50: 70238, saving.per: yearly}}
    - {effects: [{line: vm, reduction: 0.5}], expect: {saving.p50: 50000}}
    - {effects: [{line: vm, lever: price, reduction: 0.3}], expect: {saving.p50: 30000}}
  combined: 89583

- name: correlation of 0.3 widens the sum of 5 equal lines by 1.48
  within: 0.03
  equal_lines: {count: 5, amount: 1000, reduction: {low: 0.15, likely: 0.2, high: 0.25}}
  widening: 1.48

- name: correlation of 0.3 widens the sum of 30 equal lines by 3.11
  within: 0.03
  equal_lines: {count: 30, amount: 1000, reduction: {low: 0.15, likely: 0.2, high: 0.25}}
  widening: 3.11

- name: low, likely and high come back as P10, P50 and P90
  within: 0.03
  lines: [[a, 1, 100000]]
  measures:
    - effects: [{line: a, reduction: {low: 0.05, likely: 0.12, high: 0.28}}]
      expect: {saving.p10: 5000, saving.p50: 12000, saving.p90: 28000}

- name: the cost level spreads an exact share by its log spread
  within: 0.01
  project: {uncertainty: 0.17}
  lines: [[a, 1, 100000]]
  measures:
    - effects: [{line: a, reduction: 0.1}]
      expect: {saving.p10: 8042, saving.p50: 10000, saving.p90: 12434}

- name: draws are clipped by a constraint, but not by the default limit
  within: 0.03
  lines: [[free, 1, 100000], [bound, 1, 100000]]
  constraints: [{lines: [bound], max_reduction: 0.3}]
  measures:
    - {effects: [{line: free, reduction: &wide {low: 0.1, likely: 0.25, high: 0.5}}], expect: {saving.p90: 50000}}
    - {effects: [{line: bound, reduction: *wide}], expect: {saving.p90: 30000}}

- name: each kind of constraint sets the ceiling
  lines: [[kept, 10, 100], [capped, 10, 100], [least, 10, 100], [whole, 5, 100]]
  constraints:
    - {lines: [kept], protected: true}
    - {lines: [capped], max_reduction: 0.6}
    - {lines: [least], min_quantity: 9}
    - {lines: [whole], whole_units: true}
  measures:
    - {effects: [{line: kept, lever: price, reduction: 0.01}], expect: {status: rejected, ceiling: 0}}
    - {effects: [{line: capped, reduction: 0.5}], expect: {ceiling: 600, saving.p50: 500}}
    - {effects: [{line: least, reduction: 0.2}], expect: {status: rejected, ceiling: 100}}
    - {effects: [{line: least, lever: price, reduction: 0.2}], expect: {ceiling: 300, saving.p50: 200}}
    - {effects: [{line: whole, reduction: 0.25}], expect: {status: rejected, ceiling: 100}}
    - {effects: [{line: whole, reduction: 0.2}], expect: {ceiling: 100, saving.p50: 100}}

- name: a constraint binds measures jointly
  lines: [[a, 10, 100]]
  constraints: [{lines: [a], max_reduction: 0.25}]
  measures:
    - &fifth {effects: [{line: a, reduction: 0.2}], expect: {saving.p50: 200}}
    - *fifth
  combined: 250

- name: a line that is not reduced does not raise the ceiling
  lines: [[small, 1, 1000], [large, 1, 1000000]]
  measures:
    - effects: [{line: small, reduction: 0.9}, {line: large, reduction: 0}]
      expect: {status: rejected, ceiling: 300}

- name: a claim may exceed the likely saving by one percent and no more
  lines: [[a, 1, 100000]]
  measures:
    - {effects: [{line: a, reduction: 0.1}], claimed_saving: 10100, expect: {saving.p50: 10000}}
    - {effects: [{line: a, reduction: 0.1}], claimed_saving: 10101, expect: {status: rejected, step: claim}}

- name: of two alternatives the better counts, and not their sum
  lines: [[subgrade, 1, 59360]]
  constraints: [{lines: [subgrade], max_reduction: 0.5}]
  measures:
    - {title: geogrid, effects: [{line: subgrade}], claimed_saving: 17589, expect: {saving.p50: 17589}}
    - {effects: [{line: subgrade}], claimed_saving: 25610, excludes: [geogrid], expect: {saving.p50: 25610}}
  combined: 25610

# The heat pump of NIST's BLCC sample report, as differences from the existing system. The yearly
# energy saving is the one whose present value is the report's 13,784 - 9,419.
- name: life-cycle cost with upkeep, a replacement and residual value
  within: 0.001
  project: {recurs: yearly, horizon_years: 15, discount_rate: 0.03}
  lines: [[energy, 1, 2000]]
  measures:
    - effects: [{line: energy}]
      claimed_saving: 365.641
      implementation_cost: 1500
      upkeep: 50
      flows:
        - {kind: upkeep, year: 8, amount: 600}
        - {kind: upkeep, year: 10, amount: -200}
        - {kind: replacement, year: 10, amount: -600}
        - {kind: residual, year: 15, amount: 300}
      expect: {net_value.p50: 2582, economics.sir: 4.00, economics.airr: 0.1297}

# NIST's ECIP sample report. The escalation is the one that gives its discounted savings of 308,166.
- name: payback, SIR and AIRR
  within: 0.002
  project: {recurs: yearly, horizon_years: 21, discount_rate: 0.03}
  lines: [[energy, 1, 100000]]
  measures:
    - effects: [{line: energy}]
      claimed_saving: 21382
      escalation: -0.00764
      implementation_cost: 170000
      expect: {net_value.p50: 138166, economics.payback_years: 7.95, economics.sir: 1.81, economics.airr: 0.0596}
