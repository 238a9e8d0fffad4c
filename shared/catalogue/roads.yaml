# Roads and construction. The savings are one-off, and can be had only before the contract is let.
# docs/catalogue.md describes the format. Every `start` is a generic value: replace it with your own.

lines:
  removal:
    words: [rem, remov*, demoli*, break out, breaking, excavat*, dispos*, salv*, "*riving", "*fjerning",
      oppbryting, oppgraving, "*deponi*", bortkjør*]
  milling:
    words: [mill, milled, milling, planing, plane, saw*, cutting, "*fresing", frest*, "*skjæring", kapping]
  any_asphalt:
    words: [hma, wma, sma, asphalt*, hot mix, blacktop, tarmac, bituminous conc*, "*asfalt*", agb, agb#, ab#,
      ska#, ag#]
  asphalt:
    within: any_asphalt
    outside: [removal, milling, reclamation]
    units: [ton, tonne, tn, m2, sq yd, sq ft, m3, cu yd, lump sum, ""]
    unless: [tack, prime, emulsion, cement, membrane, mastic, crack*, joint*, patch*, repr, repair*, seal*,
      ultra thin, ditch, spillway, curb, kerb, roof*, shingle*, test*, sampl*, incentive, initiative, index,
      crush*, spray*, marking*, clean*, sweep*, recycled, reclaimed, knust, kleb*,
      lapping, prøve*, feiing, "*merking", gjenbruk*]
  asphalt_removal:
    within: any_asphalt
    words: [rem, remov*, break out, "*riving", "*fjerning", oppbryting]
    unless: [patch*, curb, kerb, marking*]
  reclamation:
    words: [full depth reclam*, crushing shaping, pulveri*, in place recycling, dypstabiliser*]
  aggregate_base:
    words: [aggregate base, granular base, crushed rock, crushed stone, subbase, sub base, forsterkningslag*,
      bærelag*, pukk, kult]
    outside: [removal, any_asphalt]
    unless: [recycled, reclaimed, reuse*, site won, from cut*, conditioning, underdrain, drain*, pipe, cement,
      geotextile, compaction, test*, resirkulert*, gjenbruk*, stedlig*, fra linjen, fiberduk, komprimering]
  rebuilt_pavement:
    within: [asphalt, aggregate_base, asphalt_removal]
    unless: [temp, temporary, approach, driveway, path]
  spoil:
    words: [dispos*, haul* away, cart* away, off site, offsite, surplus, to tip, landfill, spoil, "*deponi*",
      bortkjør*, overskudd*]
    also: [soil, earth, cut, cutting, excavat*, rock, spoil, "*masse*", jord*, berg, fjell*, "*stein"]
    outside: any_asphalt
    unless: [contaminated, hazardous, haz, unsuitable, peat, topsoil, clay, concrete, import*, borrow,
      forurens*, ubrukbar*, uegne*, torv*, myr*, matjord, "*leire", betong*]
  rock_spoil:
    within: spoil
    words: [rock, berg, fjell*, "*stein*"]
  bought_fill:
    words: [borrow, import*, purchased, bought, quarry, tilkjør*, innkjøp*, kjøpt*, sidetak, pukkverk, massetak]
    also: [borrow, fill, backfill, embankment, soil, earth, "*fylling*", "*masse*"]
    outside: [aggregate_base, spoil]
    unless: [topsoil, lightweight, flowable, restor*, matjord, vekstjord, lett*]
  undercut:
    words: [undercut*, subgrade replac*, unsuitable repl*, soft soil replac*, masseutskift*]
    unless: [trench, pipe, grøft*]
  geogrid:
    words: [geogrid*, geonett*]
  bridge:
    words: [abutment*, substructure conc*, superstructure conc*, bridge, prest beam, landkar*, bru, "*bru", bro,
      brudekke]
    outside: removal
    unless: [repr, repair*, patch*, rehab*, seal*, coating, paint*, inspect*, temp, temporary, approach,
      clean*, sign, ltg, lighting, joint, ovly, overlay, railing, reparasjon, vedlikehold, midlertidig*]
  measured_work:
    outside: lump_sums
  lump_sums:
    units: [lump sum, dollar]

facts:
  rehandling_share:
    type: share
    means: the cost of sorting, moving and placing site material, as a share of the price of bought fill
    start: {low: 0.3, likely: 0.45, high: 0.6}
  disposal_avoided:
    type: share
    means: the share of the disposal price that is haulage and tipping, and not digging
    start: {low: 0.5, likely: 0.8, high: 1}

kinds:
  reuse-cut-as-fill:
    title: Reuse surplus cut in place of bought fill
    description: The estimate both carts material away and buys fill. Test the cut, and place what passes.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.85
    facts:
      usable_cut_share:
        type: share
        means: the share of the surplus cut that is fit for fill
        start: {low: 0.3, likely: 0.6, high: 0.85}
    steps:
      reused: min(spoil.quantity * usable_cut_share, bought_fill.quantity)
    reduces:
      bought_fill: reused / bought_fill.quantity * (1 - rehandling_share)
      spoil: reused / spoil.quantity * disposal_avoided
    implementation_cost: {low: 0.02, likely: 0.035, high: 0.05, of: saving}
    excludes: crush-cut-rock
    sources: All starting values, and the cost of testing, are a language model's estimates with no source.

  crush-cut-rock:
    title: Crush rock from the cutting for base layers
    description: The estimate both carts rock away and buys crushed stone. Crush it on site instead.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.85
    facts:
      sound_rock_share:
        type: share
        means: the share of the surplus rock that meets the strength class for base layers
        example: 60%
      crushing_share:
        type: share
        means: the cost of crushing and laying site rock, as a share of the price of bought stone as laid
        start: {low: 0.55, likely: 0.7, high: 0.85}
    steps:
      crushed: min(rock_spoil.quantity * sound_rock_share, aggregate_base.quantity)
    reduces:
      aggregate_base: crushed / aggregate_base.quantity * (1 - crushing_share)
      rock_spoil: crushed / rock_spoil.quantity * disposal_avoided
    typical: 0.15
    implementation_cost: {low: 0.05, likely: 0.1, high: 0.25, of: saving}
    excludes: [reuse-cut-as-fill, recycled-aggregate]
    sources: All starting values, and the cost of bringing in a crusher, are a language model's estimates with no source.

  quantity-above-design:
    title: Re-measure quantities that exceed the design take-off
    description: These quantities are above the take-off with its allowance for waste. Measure them again.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.6
    quiet: true
    facts:
      design_quantities:
        type: number
        by_line: true
        means: the quantity taken off the drawings, in the line's own unit
        example: "4000"
      waste_allowance:
        type: share
        means: waste and overbreak on top of the take-off
        start: 0.05
      excess_recovered:
        type: share
        means: the share of the excess that goes away when it is measured again
        start: {low: 0, likely: 0.5, high: 1}
    steps:
      needed: design_quantities * (1 + waste_allowance)
    when:
      measured_work.quantity > needed: The quantity is within the take-off and its waste
    reduces:
      measured_work: (1 - needed / measured_work.quantity) * excess_recovered
    implementation_cost: {low: 0.01, likely: 0.02, high: 0.05, of: saving}
    sources: All starting values are a language model's estimates with no source.

  more-recycled-asphalt:
    title: Raise the share of reclaimed asphalt in the mix
    description: The specification allows more reclaimed asphalt than the priced mix holds. It needs a new mix design.
    stages: estimate
    per: once
    lever: price
    limit: 0.3
    facts:
      rap_share:
        type: share
        means: reclaimed asphalt in the mix as it is priced
        example: 20%
      rap_allowed:
        type: share
        means: the most reclaimed asphalt that the specification allows
        example: 30%
      rap_discount:
        type: share
        means: what a ton of reclaimed asphalt saves, as a share of the line's price for a ton of virgin mix
        start: {low: 0.2, likely: 0.27, high: 0.33}
    when:
      rap_share < rap_allowed: The mix already holds as much reclaimed asphalt as is allowed
    reduces:
      asphalt: (rap_allowed - rap_share) * rap_discount / (1 - rap_share * rap_discount)
    typical: 0.02
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.15, of: saving}
    sources: >-
      Savings of 6 to 10 USD a ton at 30% reclaimed content were seen in excerpts of US reports, which were not
      opened. They are stated as shares of a laid price of 100 USD a ton. That price and the cost of the mix
      design are a language model's estimates.

  full-depth-reclamation:
    title: Reclaim the old pavement in place instead of rebuilding it
    description: Pulverise the old asphalt with its base and pave on that, in place of removal and a new base.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.4
    not_with: reclamation
    facts:
      reclaimable_share:
        type: share
        means: the share of the paving that rebuilds old asphalt on a base sound enough to reclaim
        example: 50%
      reclamation_saving:
        type: share
        means: what reclaiming saves against rebuilding
        start: {low: 0.1, likely: 0.25, high: 0.38}
    when:
      reclaimable_share > 0: None of the paving lies on a base that can be reclaimed
      aggregate_base.cost > 0.15 * asphalt.cost and asphalt_removal.cost > 0.04 * asphalt.cost:
        There is too little removal and new base for this to be a rebuild
    reduces:
      rebuilt_pavement: reclaimable_share * reclamation_saving
    typical: 0.08
    implementation_cost: {low: 0.01, likely: 0.015, high: 0.02, of: rebuilt_pavement.cost * reclaimable_share}
    excludes: [recycled-aggregate, crush-cut-rock]
    sources: >-
      The high value is a life-cycle mean seen in an excerpt of a public report, which was not opened. The rest
      are a language model's estimates with no source.

  stabilise-soil:
    title: Stabilise the weak subgrade in place instead of undercutting
    description: Mix lime or cement into the weak soil in place of digging it out and replacing it.
    stages: estimate
    per: once
    lever: price
    limit: 0.6
    facts:
      soil_can_be_stabilised:
        type: yes_no
        means: whether tests show that lime or cement works on the undercut soil
      stabilisation_cost:
        type: money
        means: the price of stabilising the whole undercut area
        start: {low: 0.57, likely: 0.7, high: 0.85, of: undercut.cost}
    when:
      soil_can_be_stabilised: The soil does not take lime or cement
    reduces:
      undercut: 1 - stabilisation_cost / undercut.cost
    typical: 0.3
    excludes: geogrid-subgrade
    sources: >-
      The best case, 43% off, is one published comparison, seen in an excerpt and not opened. The rest of the
      range is a language model's estimate.

  geogrid-subgrade:
    title: Bridge the weak subgrade with geogrid and dig less
    description: A geogrid carries the load on a thinner layer of stone, so less soil is dug out and replaced.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.45
    not_with: geogrid
    facts:
      geogrid_allowed:
        type: yes_no
        means: whether the pavement designer accepts a thinner undercut on geogrid
      geogrid_section_cost:
        type: money
        means: the price of the grid, its overlaps and the thinner undercut together
        start: {low: 0.7, likely: 0.8, high: 0.9, of: undercut.cost}
    when:
      geogrid_allowed: The design does not allow geogrid
    reduces:
      undercut: 1 - geogrid_section_cost / undercut.cost
    typical: 0.2
    excludes: stabilise-soil
    sources: >-
      The best case, 30% off, is one published comparison, seen in an excerpt and not opened. The rest of the
      range is a language model's estimate.

  recycled-aggregate:
    title: Use recycled aggregate in the base layers
    description: Buy crushed concrete or other recycled aggregate for the layers where the specification allows it.
    stages: estimate
    per: once
    lever: price
    limit: 0.4
    facts:
      recycled_aggregate_share:
        type: share
        means: the share of the base, now priced as virgin stone, that a nearby recycler may and can supply
        example: 50%
      recycled_aggregate_discount:
        type: share
        means: how much cheaper the layer is in recycled aggregate
        start: {low: 0.1, likely: 0.25, high: 0.4}
      extra_haul:
        type: share
        means: the cost of the longer haul, as a share of the layer's price
        start: {low: 0, likely: 0.05, high: 0.1}
    reduces:
      aggregate_base: recycled_aggregate_share * (recycled_aggregate_discount - extra_haul)
    typical: 0.06
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.1, of: saving}
    sources: >-
      The high discount is a vendor's best case, seen in an excerpt and not opened. The rest are a language
      model's estimates with no source.

  reinforced-soil-bridge:
    title: Build the bridge on reinforced-soil abutments
    description: A short single span can rest on geosynthetic reinforced soil, with no piles or cast abutments.
    stages: estimate
    per: once
    lever: price
    limit: 0.6
    quiet: true
    facts:
      single_span_metres:
        type: number
        means: the length of the new bridge, if it has one span
        example: "18"
      low_scour:
        type: yes_no
        means: whether the risk of scour at the abutments is low
      reinforced_soil_saving:
        type: share
        means: what the method saves on the whole bridge
        start: {low: 0.25, likely: 0.35, high: 0.6}
    when:
      0 < single_span_metres <= 40: The method is for single spans of up to about 40 m
      low_scour: Reinforced soil is not for sites with scour
    reduces:
      bridge: reinforced_soil_saving
    typical: 0.25
    implementation_cost: {low: 0.03, likely: 0.045, high: 0.06, of: bridge.cost}
    sources: >-
      Savings of 25 to 60% were seen in an excerpt of a US report, which was not opened. The likely value, the
      longest span and the cost of redesign are a language model's estimates.

  bundle-contracts:
    title: Let this job in one contract with others like it
    description: Like jobs that are near in place and time share mobilisation, and draw keener bids.
    stages: estimate
    per: once
    lever: price
    limit: 0.17
    quiet: true
    facts:
      like_jobs:
        type: number
        means: like jobs nearby that could be let together, counting this one
        example: "3"
      bundling_saving:
        type: share
        means: what one contract saves against separate ones
        start: {low: 0.02, likely: 0.05, high: 0.17}
    when:
      like_jobs >= 3: It takes at least three like jobs
    reduces:
      any_line: bundling_saving
    implementation_cost: 0.005 * any_line.cost
    excludes: [retender-single-bid, price-above-reference]
    sources: >-
      The high value is one case, seen in an excerpt of a public report that was not opened. The rest are a
      language model's estimates with no source.

  value-study:
    title: Hold a value study before the design is fixed
    description: >-
      An independent team looks for cheaper ways to the same function. It stands for all design measures
      together, so it is never added to them.
    stages: estimate
    per: once
    lever: quantity
    limit: 0.1
    quiet: true
    facts:
      value_study_held:
        type: yes_no
        means: whether the project has had a value study
        example: "no"
      value_study_cost:
        type: money
        means: the price of the study
      design_complete:
        type: share
        means: how much of the design is done
        example: 30%
      value_study_saving:
        type: share
        means: the share of the project's cost that a study saves
        start: {low: 0.01, likely: 0.05, high: 0.1}
    when:
      not value_study_held: A value study has been held
      design_complete <= 0.6: The design is too far along
    reduces:
      any_line: value_study_saving
    typical: 0.05
    implementation_cost: value_study_cost
    excludes: [price-above-reference, reuse-cut-as-fill, crush-cut-rock, quantity-above-design,
      more-recycled-asphalt, full-depth-reclamation, stabilise-soil, geogrid-subgrade, recycled-aggregate,
      reinforced-soil-bridge, bundle-contracts]
    sources: >-
      About 5% is the mean for US highway studies, seen in an excerpt of a report that was not opened. The low
      and high values are a language model's estimates.
