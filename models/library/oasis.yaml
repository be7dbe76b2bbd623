format: 1
name: oasis
title: OASIS, from its score
citation: Johnson, Kramer and Clifford, Crit Care Med 2013;41:1711-1718
outcome: Death in hospital
intended_use: Adults after their first 24 hours in intensive care.
checked_against: >-
  The equation in MIT-LCP/mimic-code, which gave the examples. Citation and range, its first author's own code; the
  paper was not seen. The typical value has no source.
link: logistic
inputs:
  oasis: {label: OASIS, unit: points, range: [0, 75], default: 30}
linear_predictor: -6.1746 + 0.1275 * oasis
examples:
  - {inputs: {oasis: 25}, risk: 0.048012, source: mimic-code}
  - {inputs: {oasis: 50}, risk: 0.549933, source: mimic-code}
