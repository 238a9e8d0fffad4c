# Cloud and software. The savings are yearly. Use that a commitment already pays for is never reduced.
# docs/catalogue.md describes the format. Every `start` is a generic value: replace it with your own.

lines:
  discounted:
    within: [discounted_by_name, discounted_by_pricing, under_commitment, uses_commitment, not_usage]
  discounted_by_name:
    words: [reserved, reservation, savings plan*, committed, commitment, spot, preemptible, reservert*]
  discounted_by_pricing:
    where: {pricing_category: [committed, dynamic]}
  under_commitment:
    where: {commitment: "*"}
  uses_commitment:
    where: {commitment_status: "*"}
  not_usage:
    where: {charge_category: [purchase, tax, credit, adjustment]}
  compute:
    words: [instance, instances, virtual machine*, vm, vms, ec2, compute engine, "*xlarge", fargate, cloud server*,
      virtuell* maskin*, virtuell* server*, skyserver*]
    outside: discounted
    unless: [disk*, volume*, ebs, storage, snapshot*, backup*, transfer, bandwidth, egress, ip, ipv#, nat, support,
      timedstorage, registry, licence*, license*, marketplace, defender, monitoring, migration,
      consult*, training, lagring, lisens*]
  databases:
    words: [db, rds, database*, sql, mysql, postgres*, aurora, cache, elasticache, redis]
  stateless_compute:
    within: compute
    outside: databases
  non_production_compute:
    within: [non_production_by_tag, non_production_by_name]
  non_production_by_tag:
    within: compute
    where:
      environment: [dev, development, test, testing, stage, staging, qa, uat, sandbox, non prod*, nonprod*,
        preprod*, utvikling]
  non_production_by_name:
    within: compute
    words: [dev, development, test, staging, qa, uat, sandbox, non prod*, nonprod*, utvikling*, testmiljø]
    unless: [and production, and prod, og produksjon]
  windows_compute:
    within: compute
    words: windows
    unless: [byol, bring own, hybrid benefit]
  x86_compute:
    words: [linux, lambda total compute, lambda gb second*, fargate]
    within: [compute, functions]
    unless: [arm, arm#, graviton*, ampere, windows, gpu, m#g, m#gd, c#g, c#gd, c#gn, r#g, r#gd, t#g, a#, g#, g#dn,
      g#e, p#, p#d, inf#]
  functions:
    words: [lambda total compute, lambda gb second*]
    unless: edge
    outside: discounted
  idle_resources:
    words: [idle, unattached, not attached, unassociated, orphan*]
    also: [ip, ipv#, address*, disk*, volume*]
  disks:
    words: [gp#, ebs, managed disk*, persistent disk*, block volume, provisioned storage, snapshot*]
    outside: [idle_resources, databases]
    unless: [iops, mibps, request*, operation*]
  gp2_disks:
    words: gp2
    outside: [databases, idle_resources]
    unless: [relational, gp3]
  hot_storage:
    words: [s3, simple storage, blob, object storage, cloud storage, objektlagring]
    also: [storage used, data stored, standard, hot, timedstorage, gb month*, objektlagring]
    unless: [glacier, archive, infrequent, ia, cool, cold*, nearline, intelligent, request*, operation*,
      transfer, retrieval, compute, volume*, disk*, file*, arkiv*]
    outside: [disks, databases]
  extended_support:
    words: [extended support, extended security update*]
    also: [rds, aurora, eks, kubernetes, mysql, postgres*, sql, windows, vcpu]
  seats:
    within: [seats_by_unit, seats_by_name]
    unless: [driv*, vehicle*, parking, chair*, train*, fishing]
  seats_by_unit:
    units: [seat, licence, user, users, bruker, brukere]
  seats_by_name:
    words: [licence*, license*, seats, user subscription*, "*lisens*"]
    units: [each, ""]

facts:
  cpu_p95:
    type: share
    by_line: true
    means: the CPU load that 95% of the last two weeks stayed under
    example: 12%

kinds:
  idle-compute:
    title: Shut down machines that do nothing
    description: These machines use next to no CPU or network. Confirm with their owners, keep an image, and stop them.
    per: yearly
    lever: quantity
    limit: 1
    facts:
      network_p95:
        type: share
        by_line: true
        means: the network load that 95% of the last two weeks stayed under
        example: 1%
      idle_removed:
        type: share
        means: the share of idle machines that turn out not to be needed
        start: {low: 0.7, likely: 0.95, high: 1}
    when:
      cpu_p95 < 0.03: It is in use
      network_p95 < 0.02: It carries traffic
    reduces:
      compute: idle_removed
    typical: 0.03
    implementation_cost: {low: 0.005, likely: 0.02, high: 0.05, of: saving}
    excludes: [resize-compute, off-hours, compute-commitment, spot-instances, arm-processors, reuse-licences]
    sources: >-
      The thresholds were seen in excerpts of vendors' guidance, which was not opened. The share removed and the
      cost are a language model's estimates.

  release-idle-resources:
    title: Release addresses and disks that are attached to nothing
    description: The bill itself calls these idle or unattached. A released address cannot be had back.
    per: yearly
    lever: quantity
    limit: 1
    facts:
      idle_released:
        type: share
        means: the share of them that need not be kept
        start: {low: 0.6, likely: 0.9, high: 1}
    reduces:
      idle_resources: idle_released
    implementation_cost: {low: 0.01, likely: 0.03, high: 0.1, of: saving}
    irreversible: true
    sources: All starting values are a language model's estimates with no source.

  orphan-storage:
    title: Delete disks and snapshots that nothing uses
    description: Keep one backup of each, and delete the rest.
    per: yearly
    lever: quantity
    limit: 1
    facts:
      orphaned_share:
        type: share
        by_line: true
        means: the share of the line's disks or snapshots that have been unused for a week
        example: 30%
      orphans_deleted:
        type: share
        means: the share of their cost that goes, after the backups that are kept
        start: {low: 0.6, likely: 0.9, high: 1}
    reduces:
      disks: orphaned_share * orphans_deleted
    typical: 0.08
    implementation_cost: {low: 0.01, likely: 0.03, high: 0.1, of: saving}
    irreversible: true
    sources: All starting values are a language model's estimates with no source.

  resize-compute:
    title: Move underused machines one size down
    description: On half the CPU and memory, these machines would still have room to spare.
    per: yearly
    lever: quantity
    limit: 0.5
    facts:
      memory_p95:
        type: share
        by_line: true
        means: the memory use that 95% of the last two weeks stayed under
        example: 25%
      cpu_ceiling:
        type: share
        means: the highest CPU load to accept afterwards; 80% suits work that no user waits for
        start: 0.4
      memory_ceiling:
        type: share
        means: the highest memory use to accept afterwards; 80% suits work that no user waits for
        start: 0.6
      resize_saving:
        type: share
        means: what the smaller size saves
        start: {low: 0.25, likely: 0.4, high: 0.5}
    when:
      2 * cpu_p95 <= cpu_ceiling: Half the size would have too little CPU
      2 * memory_p95 <= memory_ceiling: Half the size would have too little memory
    reduces:
      compute: resize_saving
    typical: 0.1
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.15, of: saving}
    sources: >-
      The load ceilings were seen in excerpts of vendors' guidance, which was not opened. The saving and the cost
      are a language model's estimates.

  off-hours:
    title: Stop development and test machines outside working hours
    description: A schedule stops them at night and at weekends. Their disks are still paid for.
    per: yearly
    lever: quantity
    limit: 0.8
    facts:
      test_hours_running:
        type: number
        most: 168
        means: hours a week that development and test machines run today
        example: "168"
        shown_by: weekly_hours
      test_hours_needed:
        type: number
        most: 168
        means: hours a week that they are needed
        start: {low: 50, likely: 67, high: 100}
    when:
      test_hours_running > test_hours_needed: They already run no longer than they are needed
    reduces:
      non_production_compute: 1 - test_hours_needed / test_hours_running
    typical: 0.4
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.15, of: saving}
    excludes: compute-commitment
    sources: The arithmetic is exact. The hours needed and the cost are a language model's estimates.

  compute-commitment:
    title: Commit to the steady part of on-demand compute
    description: >-
      A commitment is paid whether it is used or not, so it loses money if the load falls. Buy it last, after
      any resizing and shutting down.
    per: yearly
    lever: price
    limit: 0.66
    facts:
      steady_share:
        type: share
        by_line: true
        means: >-
          the share of the line's use that runs every hour and will for the whole term; a cloud export of a week
          or more shows it
        example: 70%
        shown_by: usage_floor
        not_shown_for: non_production_compute  # A schedule saves more on these.
      commitment_discount:
        type: share
        means: the discount against the price that is paid today
        start: {low: 0.18, likely: 0.28, high: 0.4}
      commitment_used:
        type: share
        means: the share of the commitment that gets used
        start: {low: 0.8, likely: 0.95, high: 1}
    when:
      steady_share > 0: None of its use runs every hour
    reduces:
      compute: steady_share * (commitment_used - (1 - commitment_discount))
    typical: 0.12
    life_years: 3
    irreversible: true
    excludes: spot-instances
    sources: >-
      Discounts of 18 to 40%, and a best case of 66%, were seen in excerpts of vendors' examples, which were not
      opened. The likely discount and the share used are a language model's estimates.

  spot-instances:
    title: Run work that can be interrupted on spot capacity
    description: Spare capacity is cheaper, and the provider may take it back at short notice.
    per: yearly
    lever: price
    limit: 0.7
    facts:
      interruptible_share:
        type: share
        by_line: true
        means: the share of the line's work that can be stopped and started again
        example: 80%
      spot_discount:
        type: share
        means: the discount, net of work that must be redone
        start: {low: 0.4, likely: 0.6, high: 0.7}
    reduces:
      stateless_compute: interruptible_share * spot_discount
    typical: 0.06
    implementation_cost: {low: 0.1, likely: 0.25, high: 0.6, of: saving}
    excludes: compute-commitment
    sources: >-
      The high discount is a vendor's best case, seen in an excerpt and not opened. The rest are a language
      model's estimates with no source.

  arm-processors:
    title: Move portable work to Arm processors
    description: Arm machines cost less for the same work. The software must be rebuilt and tested.
    per: yearly
    lever: price
    limit: 0.25
    facts:
      runs_on_arm:
        type: lines
        means: the lines whose software can be built for Arm
      arm_discount:
        type: share
        means: how much cheaper the same work is on Arm
        start: {low: 0.1, likely: 0.2, high: 0.25}
    reduces:
      x86_compute: arm_discount
    typical: 0.05
    implementation_cost: {low: 0.2, likely: 0.6, high: 1.5, of: saving}
    sources: >-
      The likely discount is a vendor's figure for functions, seen in an excerpt and not opened. The rest are a
      language model's estimates with no source.

  gp2-to-gp3:
    title: Change gp2 volumes to gp3
    description: gp3 costs less for each GB. Large volumes may need added throughput, which takes some of the saving.
    per: yearly
    lever: price
    limit: 0.2
    facts:
      gp3_discount:
        type: share
        means: how much cheaper gp3 is, net of added IOPS and throughput
        start: {low: 0.1, likely: 0.2, high: 0.2}
    reduces:
      gp2_disks: gp3_discount
    implementation_cost: {low: 0.01, likely: 0.03, high: 0.1, of: saving}
    sources: >-
      20% is the gap between the list prices of 0.10 and 0.08 USD for a GB-month. The low value and the cost are
      a language model's estimates.

  colder-storage:
    title: Move objects that are seldom read to a colder tier
    description: Colder tiers charge for reading and have a minimum stay, so they suit large, old objects.
    per: yearly
    lever: price
    limit: 0.9
    facts:
      cold_share:
        type: share
        means: the share of the stored bytes that lies in large objects not read for 30 days
        example: 60%
      cold_tier_discount:
        type: share
        means: about 45% for infrequent access, 68% for instant archive and 95% for deep archive
        start: {low: 0.4, likely: 0.45, high: 0.68}
      retrieval_share:
        type: share
        means: fees for moving and reading, as a share of what that data costs today
        start: {low: 0.02, likely: 0.05, high: 0.15}
    reduces:
      hot_storage: cold_share * (cold_tier_discount - retrieval_share)
    typical: 0.15
    implementation_cost: {low: 0.02, likely: 0.05, high: 0.15, of: saving}
    sources: >-
      The discounts by tier were seen in excerpts of a vendor's pages, which were not opened. The low discount,
      the fees and the cost are a language model's estimates.

  reuse-licences:
    title: Bring Windows licences that are already owned
    description: The hourly price includes a licence. Check that the owned ones may be used with this provider.
    per: yearly
    lever: price
    limit: 0.45
    facts:
      owned_licence_share:
        type: share
        means: the share of the Windows machines that spare, eligible licences would cover
        example: 50%
      licence_part:
        type: share
        means: the licence's part of the hourly price
        start: {low: 0.2, likely: 0.3, high: 0.4}
    reduces:
      windows_compute: owned_licence_share * licence_part
    typical: 0.1
    implementation_cost: {low: 0.05, likely: 0.1, high: 0.3, of: saving}
    sources: >-
      The high value is a vendor's best case, seen in an excerpt and not opened. The rest are a language model's
      estimates with no source.

  unused-seats:
    title: Renew only the seats that are used
    description: The saving starts at renewal, so what is paid until then is counted as the implementation cost.
    per: yearly
    lever: quantity
    limit: 0.9
    facts:
      active_seats:
        type: number
        by_line: true
        means: the seats that were used in the last 90 days
        example: "140"
      spare_seats:
        type: share
        means: seats to keep on top of the active ones
        start: {low: 0.05, likely: 0.1, high: 0.2}
      months_to_renewal:
        type: number
        most: 120
        means: months until the number of seats can be changed
        start: {low: 1, likely: 6, high: 11}
    steps:
      kept: ceil(active_seats * (1 + spare_seats))
    when:
      kept < seats.quantity: Nearly all the seats are used
    reduces:
      seats: 1 - kept / seats.quantity
    typical: 0.15
    implementation_cost: saving * months_to_renewal / 12
    sources: The arithmetic is exact. The spare seats and the time to renewal are a language model's estimates.

  end-extended-support:
    title: Upgrade versions that are charged for extended support
    description: The provider charges extra for running a version past its end of life. The charge ends with the upgrade.
    per: yearly
    lever: quantity
    limit: 1
    facts:
      version_upgrade_cost:
        type: money
        means: what it costs to test and upgrade to a supported version
    reduces:
      extended_support: "1"
    typical: 1
    implementation_cost: version_upgrade_cost
    life_years: 2
    sources: The charge stands in the bill. That it would run for two more years is a language model's estimate.
