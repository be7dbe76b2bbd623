format: 1
name: saps_ii
title: SAPS II, from its score
citation: Le Gall, Lemeshow and Saulnier, JAMA 1993;270:2957-2963
outcome: Death in hospital
intended_use: Adults after their first 24 hours in intensive care, other than burns, coronary care and cardiac surgery.
checked_against: >-
  The equation in MIT-LCP/mimic-code, and ClinCalc's equation and table. Citation and patients, secondary accounts;
  the paper was not seen. The range and the typical value have no source.
link: logistic
inputs:
  saps_ii: {label: SAPS II, unit: points, range: [0, 163], default: 40}
linear_predictor: -7.7631 + 0.0737 * saps_ii + 0.9971 * log(saps_ii + 1)
examples:  # The table gives the nearest whole score to each risk.
  - {inputs: {saps_ii: 29}, risk: 0.1, tolerance: 0.01, source: ClinCalc}
  - {inputs: {saps_ii: 40}, risk: 0.25, tolerance: 0.01, source: ClinCalc}
  - {inputs: {saps_ii: 52}, risk: 0.5, tolerance: 0.01, source: ClinCalc}
  - {inputs: {saps_ii: 64}, risk: 0.75, tolerance: 0.01, source: ClinCalc}
  - {inputs: {saps_ii: 77}, risk: 0.9, tolerance: 0.01, source: ClinCalc}
