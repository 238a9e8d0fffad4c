# The words by which the lenses know what a measure cuts. Each list has English, then Norwegian.
# Letter case and punctuation do not matter. An entry is a whole word or phrase; a * at either end
# lets the word go on, as compounds and plurals need.

governance:
  safety: [
    safety, guardrail*, guard rail*, guiderail*, guide rail*, crash barrier*, crash cushion*, road barrier*,
    median barrier*, cable barrier*, conc barrier*, concrete barrier*, bridge barrier*, traffic barrier*,
    vehicle restraint*, impact attenuator*, mobile attenuator*, barricade*, bridge railing*, parapet*, handrail*,
    hand rail*, rumble strip*, traffic control*, traffic management, traf regulator*, traf devices, flagger*,
    flagging, traffic signal*, warning sign*, channelizing device*, lighted arrow*, pedestrian crossing*,
    detectable warning*, railroad protection, rockfall, rock bolt*, avalanche, flood protection, flood defen*,
    shoring, fall protection, fall arrest, edge protection, protective equipment, protective clothing, ppe, hse,
    first aid, lifeguard*, defibrillator*, fire alarm*, fire protection, fire detect*, fire door*,
    fire extinguish*, fire suppression, fire fighting, firefighting, fire escape*, fire stop*, firestop*,
    fireproof*, fire proof*, fire rated, fire resist*, fire pump*, fire damper*, fire hydrant*, sprinkler*,
    smoke detect*, smoke alarm*, smoke vent*, smoke extract*, gas detect*, emergency, evacuation, escape route*,
    lightning protection, asbestos, legionella,
    "*sikkerhet*", "*rekkverk*", autovern*, støtpute*, "*rassikring*", "*skredsikring*", "*fjellsikring*",
    "*bergsikring*", "*tunnelsikring*", "*flomsikring*", "*fallsikring*", sikringsbolt*, arbeidsvarsling*,
    trafikkdirig*, trafikkavvikling*, rumlefelt*, gangfelt*, brann*, røykvarsl*, nødlys*, nødutgang*, nødstrøm*,
    nødstasjon*, ledelys*, "*rømningsve*", verneutstyr*, hms, førstehjelp*, asbest*,
  ]
  privacy: [
    privacy, personal data, personal information, patient data, patient record*, data protection, gdpr, hipaa,
    pii, anonymi*, pseudonymi*, consent management,
    personvern*, personopplysning*, persondata*, pasientdata*, pasientjournal*,
  ]
  security: [
    security, cybersecurity, firewall*, waf, encrypt*, key management, kms, penetration test*, pen test*,
    pentest*, vulnerability, antivirus, anti virus, malware, endpoint protection, intrusion, ddos, siem,
    guardduty, mfa, multi factor, two factor, access control*, cctv, burglar alarm*, backup*, back up, back ups,
    disaster recovery,
    "*krypter*", adgangskontroll*, tilgangsstyring*, tilgangskontroll*, innbruddsalarm*, vakthold*, vekter*,
    kameraovervåk*,
  ]
  compliance: [
    compliance, regulatory, statutory, legally required, audit log*, audit trail*, external audit*,
    financial audit*, annual audit*, cloudtrail, legal hold, records retention, permit fee*, building permit*,
    environmental permit*, environmental monitoring, iso 27001, soc 2, pci dss, wheelchair*,
    etterlevelse*, lovpålagt*, myndighetskrav*, forskriftskrav*, revisjonslogg*, revisor*, internkontroll*,
    miljøovervåk*, universell utforming,
  ]
  contingency: [
    contingency, contingencies, risk reserve*, management reserve*, project reserve*, budget reserve*,
    risk allowance*, risk provision*, unforeseen, optimism bias,
    uforutset*, usikkerhetsavsetning*, risikoavsetning*, "*prosjektreserve*", budsjettreserve*,
    forventet tillegg, forventede tillegg, beredskap*,
  ]

architecture:
  redundancy: [
    redundan*, replica, replicas, replication, failover, fail over, standby, stand by, hot spare*, spare pump*,
    high availability, multi az, single az, multi region, single region, availability zone*, second region,
    secondary region, secondary site, second data cent*, secondary data cent*, disaster recovery, dr site,
    n + 1, uninterruptible, backup generator*, backup power, backup pump*, backup link*, backup line*,
    backup server*, emergency generator*, dual feed*, dual power,
    replika*, replikering*, reservekraft*, reservestrøm*, reserveaggregat*, reservepumpe*, reservelinje*,
    reserveløsning*, nødaggregat*, nødstrøm*, avbruddsfri*, høy tilgjengelighet,
  ]

# Subjects that are an amount set aside, so that a lower "price" is a cut too.
allowances: [contingency]

# The rules that pay less for the very same thing. A proposer's own `kind` earns no such trust.
same_thing_kinds: [
  price-above-reference, duplicate-charge, amount-above-quantity-times-price, consolidate-sourcing,
  retender-single-bid, off-contract-buying, bundle-contracts, compute-commitment, reuse-licences,
  arm-processors, gp2-to-gp3, end-extended-support, paid-for-no-use, unit-price-rise, price-above-peers,
]

# Phrases in which a listed word means something else.
harmless: [
  social security, security deposit*, job security, irrigation sprinkler*, lawn sprinkler*, garden sprinkler*,
  sprinkler irrigation, standby loss*, standby consumption, standby power consumption, standby mode,
  standby time, redundancy pay*, redundancies, redundant licen*, redundant seat*, redundant subscription*,
  redundant report*, redundant sign*, redundant snapshot*, redundant tool*, redundant software,
  redundant work, redundant step*, locally redundant,
  usikkerhet, usikkerheten, usikkerhetsanalyse*, sikkerhetsstillelse*,
]

# A sentence under a measure's title counts only with one of these, or one from `changing`.
cutting: [
  cut, cuts, reduc*, less, lower, trim*, halve*, shrink*, scale back, release*,
  kutt*, reduser*, mindre, halver*,
]

# These show that a lower price is for the same thing.
bargaining: [
  price*, pricing, overpriced, rate, rates, negotiat*, renegotiat*, tender*, retender*, bid, bids, quote, quotes,
  quotation*, discount*, rebate*, supplier*, vendor*, sourcing, framework agreement*, bulk, commit*,
  pris*, enhetspris*, "*forhandl*", "*anbud*", tilbud*, "*rabatt*", leverandør*, rammeavtale*,
]

# These show that a lower price buys something else, or nothing.
changing: [
  remov*, drop*, omit*, skip*, cancel*, eliminat*, delet*, disabl*, decommission*, leave out, do without,
  turn off, switch off, shut down, stop, defer*, postpon*, fewer, shorten*, shorter, thinner, lighter, weaker,
  simpler, smaller, downgrad*, substitut*, replace, instead of, switch to, second hand, uncertified,
  lower grade, lower class, lower spec*, lower standard, lower containment, lower tier, cheaper type,
  cheaper model, cheaper material*, single az, single region,
  fjern*, dropp*, sløyf*, utelat*, avvikle*, slå av, utsett*, færre, kortere, tynnere, lettere, svakere, enklere,
  nedgrader*, erstatt*, bytt*, i stedet for, istedenfor, lavere klasse, lavere standard, lavere styrkeklasse,
]

# What follows one of these, up to the next comma or full stop, is left alone by the measure.
spares_next: [
  keep, keeps, keeping, retain, retains, preserv*, maintaining, no effect on, no impact on, no change to,
  no change in, no loss of, not affect*, not touch*, not reduc*, not cut, not remov*, not chang*,
  without affecting, without touching, without reducing, without compromising, without changing,
  without loss of, behind, beside, next to,
  behold*, bevar*, uten å påvirke, uten å svekke, uten å endre, påvirker ikke, berører ikke, bak, ved siden av,
]

# So is a clause that holds one of these.
spares_last: [
  unaffected, unchanged, untouched, not affected, is kept, are kept, stays the same, stay the same,
  uendret, upåvirket, påvirkes ikke, berøres ikke, beholdes,
]
