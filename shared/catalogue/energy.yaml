# Energy in buildings. The savings are yearly, and fixed charges are never reduced with the use.
# docs/catalogue.md describes the format. Every `start` is a generic value: replace it with your own.

lines:
  energy_bought:
    words: [kwh, mwh, therm, therms, electricity, electric power, power consumption, energy use,
      energy consumption, gas, lpg, heating oil, fuel oil, district heating, district cooling, strøm, strømforbruk,
      elektrisitet, elforbruk, energiforbruk, gass, naturgass, fyringsolje, fjernvarme, fjernkjøling]
    outside: demand_charges
    unless: [standing, fixed, subscription, connection, rental, lease, repair*, maintenance, servicing,
      service contract, inspect*, install*, replacement, audit*, consult*, test*, certificat*, detect*, battery,
      pipe*, main, vehicle*, fleet, car, cars, ev, medical, welding, cylinder*,
      chromatogra*, spectromet*, analyser*, analyzer*, fastledd, abonnement, leie,
      "*vedlikehold", reparasjon, kontroll, elbil*]
  demand_charges:
    words: [demand charge*, contract* demand, contract* capacity, capacity charge*, agreed capacity, effektledd,
      abonnert effekt]
    units: [kw, kva, kw year, kw/year, kw month, kw/month]
  fuel:
    within: energy_bought
    words: [gas, lpg, oil, therm, therms, gass, naturgass, fyringsolje]
    unless: [electric*, kitchen, cooking, generator*, strøm]
  district_energy:
    words: [district, fjernvarme, fjernkjøling]
  electricity:
    within: energy_bought
    outside: [fuel, district_energy]
  lighting:
    within: electricity
    words: [lighting, lights, "*belysning", lys, gatelys, veilys, veglys]
    unless: [power sockets, small power, and power, excl*, except]
  lighting_or_mains:
    within: lighting
    unless: led
    otherwise: mains
  led_lighting:
    within: lighting
    words: led
  indoor_lighting:
    within: lighting
    outside: outdoors
  outdoors:
    words: [street*, road, outdoor, external, exterior, tunnel, gate*, vei*, veg*, ute*, utvendig*]
  fans:
    within: electricity
    words: [fan, fans, ventilation, air handling, ahu, hvac, vifte*, ventilasjon*]
    otherwise: mains
  compressed_air:
    within: electricity
    words: [compressed air, air compressor*, trykkluft*]
  electric_heat:
    within: electricity
    words: [heating, heater*, boiler*, oppvarming, panelovn*, elkjel*]
  other_uses:
    words: [lighting, lights, server*, data centre, data center, socket*, plug*, small power, lift, lifts, kitchen,
      cooking, process, pump* station*, generator*, "*belysning", lys, heis*, stikk*, kjøkken]
  mains:
    within: electricity
    outside: [other_uses, outdoors, fans, compressed_air, electric_heat]
  heating:
    within: [fuel, electric_heat]
    unless: [heat pump*, varmepumpe*]
  # Heating, cooling and air, with any meter that is not split by use.
  building_services:
    within: energy_bought
    outside: [other_uses, outdoors, compressed_air]

facts:
  electricity_price:
    type: money
    means: what one kWh less saves, without fixed charges
  heating_efficiency:
    type: share
    means: the share of the fuel that becomes useful heat today, which is 100% for electric heat
    example: 80%

kinds:
  led-lighting:
    title: Replace the old light fittings with LED
    description: LED fittings give the same light on less power.
    per: yearly
    lever: quantity
    limit: 0.7
    not_with: led_lighting
    facts:
      old_fittings:
        type: number
        means: fittings that are not yet LED
        example: "400"
      old_fitting_watts:
        type: number
        means: what each old fitting draws, with its ballast
        example: "72"
      lighting_hours:
        type: number
        most: 8784
        means: hours lit in a year
        example: "3000"
      led_fitting_cost:
        type: money
        means: the price of one LED fitting, installed
        start: {low: 50, likely: 100, high: 200, currency: USD}
      led_power_saved:
        type: share
        means: how much less an LED fitting draws
        start: {low: 0.27, likely: 0.45, high: 0.62}
    steps:
      kwh_saved: old_fittings * old_fitting_watts * led_power_saved * lighting_hours / 1000
    when:
      old_fittings > 0: All fittings are LED already
    reduces:
      lighting_or_mains: kwh_saved * electricity_price / lighting_or_mains.cost
    typical: 0.1
    implementation_cost: old_fittings * led_fitting_cost
    life_years: 15
    sources: >-
      Savings from 27% for tubes to 62% for high-bay lamps, and prices of 50 to 100 USD in 2014, were seen in
      excerpts of US reports, which were not opened. The likely saving and the high price are a language
      model's estimates.

  occupancy-control:
    title: Switch the lights by occupancy
    description: Sensors turn the lights off in empty rooms. With LED, this saves a share of what is left.
    per: yearly
    lever: quantity
    limit: 0.4
    facts:
      lighting_without_sensors:
        type: share
        means: the share of the lighting that has no occupancy sensor
        example: 80%
      occupancy_control_cost:
        type: money
        means: the price of the sensors, installed
        start: {low: 0.5, likely: 1, high: 1.8, of: indoor_lighting.cost}
      occupancy_saving:
        type: share
        means: what sensors save where they are fitted
        start: {low: 0.1, likely: 0.24, high: 0.4}
    when:
      lighting_without_sensors > 0: All the lighting has sensors
    reduces:
      indoor_lighting: lighting_without_sensors * occupancy_saving
    typical: 0.15
    implementation_cost: occupancy_control_cost
    life_years: 15
    sources: >-
      The mean of 24% was seen in an excerpt of a public report, which was not opened. The range and the cost
      are a language model's estimates.

  daylight-control:
    title: Dim the lights by daylight
    description: Sensors dim the lights near windows. With LED, this saves a share of what is left.
    per: yearly
    lever: quantity
    limit: 0.4
    facts:
      daylit_share:
        type: share
        means: the share of the lighting that is in daylit zones and is not dimmed
        example: 40%
      daylight_saving:
        type: share
        means: what dimming saves in those zones
        start: {low: 0.1, likely: 0.28, high: 0.4}
    when:
      daylit_share > 0: No undimmed lighting is in a daylit zone
    reduces:
      indoor_lighting: daylit_share * daylight_saving
    typical: 0.08
    implementation_cost: {low: 0.7, likely: 1.5, high: 2.5, of: indoor_lighting.cost * daylit_share}
    life_years: 15
    sources: >-
      The mean of 28% was seen in an excerpt of a public report, which was not opened. The range and the cost
      are a language model's estimates.

  recommissioning:
    title: Recommission the heating, cooling and ventilation
    description: Test and retune the plant and its controls. This includes setpoints and schedules.
    per: yearly
    lever: quantity
    limit: 0.3
    facts:
      years_since_commissioning:
        type: number
        most: 200
        means: years since the plant was last commissioned or retuned
        example: "8"
      recommissioning_saving:
        type: share
        means: the share of the energy that retuning saves
        start: {low: 0.06, likely: 0.15, high: 0.29}
    when:
      years_since_commissioning >= 5: The plant was tuned less than five years ago
    reduces:
      building_services: recommissioning_saving
    typical: 0.1
    implementation_cost: {low: 0.1, likely: 0.2, high: 0.4, of: building_services.cost}
    life_years: 5
    excludes: [temperature-setpoints, hvac-schedule, energy-monitoring]
    sources: >-
      Quartiles of 7, 15 and 29% were seen in an excerpt of a US study, which was not opened. The low value, the
      cost and the five-year life are a language model's estimates.

  temperature-setpoints:
    title: Widen the band between the heating and cooling setpoints
    description: A wider dead band and a night setback keep heating and cooling from working against each other.
    per: yearly
    lever: quantity
    limit: 0.15
    facts:
      dead_band_celsius:
        type: number
        most: 30
        means: degrees between the heating and the cooling setpoint
        example: "1"
      setpoint_saving:
        type: share
        means: the share of the energy that wider setpoints save
        start: {low: 0.02, likely: 0.08, high: 0.12}
    when:
      dead_band_celsius < 3: The band is already three degrees or more
    reduces:
      building_services: setpoint_saving
    typical: 0.05
    implementation_cost: {low: 0.002, likely: 0.005, high: 0.02, of: building_services.cost}
    life_years: 5
    sources: >-
      The likely value was seen in an excerpt of a public report, which was not opened. The rest are a language
      model's estimates with no source.

  hvac-schedule:
    title: Run heating and ventilation only when the building is in use
    description: Match the plant's time schedule to the hours of use, with time to warm up and air out.
    per: yearly
    lever: quantity
    limit: 0.15
    facts:
      hvac_hours_weekly:
        type: number
        most: 168
        means: hours a week that the plant runs
        example: "100"
      occupied_hours_weekly:
        type: number
        most: 168
        means: hours a week that the building is in use
        example: "55"
      schedule_saving:
        type: share
        means: the share of the energy that a tighter schedule saves
        start: {low: 0.02, likely: 0.06, high: 0.12}
    when:
      hvac_hours_weekly > occupied_hours_weekly + 15: The plant runs little longer than warming up takes
    reduces:
      building_services: schedule_saving
    typical: 0.04
    implementation_cost: {low: 0.002, likely: 0.005, high: 0.02, of: building_services.cost}
    life_years: 5
    sources: >-
      The likely value was seen in an excerpt of a public report, which was not opened. The rest are a language
      model's estimates with no source.

  variable-speed-fans:
    title: Fit variable-speed drives to the fans
    description: A fan that slows down with the load draws far less power.
    per: yearly
    lever: quantity
    limit: 0.6
    facts:
      fixed_speed_fan_kw:
        type: number
        means: the power drawn by fans that run at one speed under a varying load
        example: "30"
      fan_hours:
        type: number
        most: 8784
        means: hours that the fixed-speed fans run in a year
        example: "4000"
      drive_cost_per_kw:
        type: money
        means: the price of a drive, installed, for each kW
        start: {low: 150, likely: 250, high: 400, currency: USD}
      fan_flow:
        type: share
        means: the mean air flow that is needed, as a share of full flow
        start: {low: 0.7, likely: 0.8, high: 0.9}
    steps:
      kwh_saved: fixed_speed_fan_kw * fan_hours * (1 - fan_flow ** 2.3)
    when:
      fixed_speed_fan_kw > 0: All fans have drives already
    reduces:
      fans: kwh_saved * electricity_price / fans.cost
    typical: 0.05
    implementation_cost: fixed_speed_fan_kw * drive_cost_per_kw
    life_years: 15
    sources: >-
      The flows, the prices and the power curve (about 60% of the power at 80% of the flow) are a language
      model's estimates with no source.

  heat-pump:
    title: Heat with a heat pump
    description: The share is net of the electricity that the pump uses. Against cheap gas it can be a loss.
    per: yearly
    lever: quantity
    limit: 0.7
    facts:
      heating_price:
        type: money
        means: the price of one kWh of the fuel or power that heats the building today
      heat_pump_cost:
        type: money
        means: a quote for the heat pump, installed
      heat_pump_cop:
        type: number
        means: the heat given for each kWh of electricity, over a year
        start: {low: 2.3, likely: 2.8, high: 3.3}
      heat_pump_coverage:
        type: share
        means: the share of the year's heat that the pump gives
        start: {low: 0.7, likely: 0.85, high: 0.95}
    reduces:
      heating: heat_pump_coverage * (1 - heating_efficiency * electricity_price / (heat_pump_cop * heating_price))
    typical: 0.25
    implementation_cost: heat_pump_cost
    life_years: 18
    irreversible: true
    excludes: boiler-upgrade
    sources: The performance, the coverage and the life are a language model's estimates with no source.

  boiler-upgrade:
    title: Replace the boiler with a condensing one
    description: A more efficient boiler gives the same heat from less fuel.
    per: yearly
    lever: quantity
    limit: 0.35
    facts:
      boiler_cost:
        type: money
        means: a quote for the new boiler, installed
      new_boiler_efficiency:
        type: share
        means: the new boiler's efficiency over a year
        start: {low: 0.88, likely: 0.91, high: 0.94}
    when:
      heating_efficiency < 0.85: The boiler is efficient already
    reduces:
      fuel: 1 - heating_efficiency / new_boiler_efficiency
    typical: 0.1
    implementation_cost: boiler_cost
    life_years: 20
    irreversible: true
    excludes: heat-pump
    sources: The efficiencies and the life are a language model's estimates with no source.

  compressed-air-leaks:
    title: Find and fix compressed-air leaks
    description: Survey the system for leaks and repair them, then repeat it each year.
    per: yearly
    lever: quantity
    limit: 0.35
    facts:
      leak_programme:
        type: yes_no
        means: whether leaks are surveyed and repaired regularly
        example: "no"
      air_leaked:
        type: share
        means: the share of the compressed air that leaks today
        start: {low: 0.2, likely: 0.25, high: 0.3}
      air_leak_target:
        type: share
        means: the share that leaks in a well-kept system
        start: {low: 0.05, likely: 0.08, high: 0.1}
    when:
      not leak_programme: Leaks are already surveyed and repaired
    reduces:
      compressed_air: air_leaked - air_leak_target
    typical: 0.17
    implementation_cost: {low: 0.25, likely: 0.5, high: 1, of: saving}
    upkeep: 0.2 * saving
    sources: >-
      Leaks of 20 to 30% and a target of 5 to 10% were seen in excerpts of public reports, which were not opened.
      The costs are a language model's estimates.

  energy-monitoring:
    title: Watch hourly meter readings for waste
    description: Hourly readings show what runs at night and what has drifted, so that it can be put right.
    per: yearly
    lever: quantity
    limit: 0.1
    facts:
      interval_monitoring:
        type: yes_no
        means: whether anyone follows the energy use hour by hour
        example: "no"
      monitoring_saving:
        type: share
        means: the share of the energy that monitoring saves
        start: {low: 0, likely: 0.03, high: 0.09}
    when:
      not interval_monitoring: The use is already followed hour by hour
    reduces:
      building_services: monitoring_saving
    typical: 0.03
    implementation_cost: {low: 0.03, likely: 0.06, high: 0.1, of: building_services.cost}
    upkeep: 0.01 * building_services.cost
    sources: >-
      The likely value was seen in an excerpt of a US report, which was not opened. The range and the costs are
      a language model's estimates.

  contracted-demand:
    title: Lower the contracted demand to the real peak
    description: The contract pays for more power than the site draws. Capacity given up can be hard to get back.
    per: yearly
    lever: quantity
    limit: 0.6
    facts:
      contracted_kw:
        type: number
        means: the demand that the contract pays for
        example: "500"
      peak_kw:
        type: number
        means: the highest demand of the last two years
        example: "350"
      demand_margin:
        type: share
        means: the room to keep above the peak
        start: {low: 0.05, likely: 0.1, high: 0.2}
    when:
      contracted_kw > peak_kw * (1 + demand_margin): The contract is already close to the peak
    reduces:
      demand_charges: 1 - peak_kw * (1 + demand_margin) / contracted_kw
    typical: 0.1
    irreversible: true
    sources: The arithmetic is exact. The margin is a language model's estimate with no source.
