# For matching a question to cost lines without a model.
parting: and or plus og eller und oder et ou
ignored: >-
  what whats how much many which where who is are was were be been do does did will would have has had can could
  we i you they it its our my your their us me s the a an this that these those there
  on for of in to at with about from by per as related regarding
  spend spends spent spending pay pays paid paying cost costs costing budget budgeted expense expenses expenditure
  price priced amount money total totals sum altogether overall all everything whole
  show tell give list find please go goes going project line lines item items year yearly annual annually each every
  hva hvor mye bruker vi på til koster er det
  was wie viel geben wir für aus kostet kosten der die das
  combien nous pour le la les de des coûte
