format: 1
name: rotterdam
title: Rotterdam model
citation: McLernon et al., Ann Intern Med 2023;176:105-114; fitted on 2,982 patients of the Rotterdam tumour bank
outcome: Recurrence or death
intended_use: >-
  Women after surgery for primary breast cancer. A teaching model, fitted on patients of 1978 to 1993, none of whom
  had grade 1; it counts as grade 2.
checked_against: >-
  A refit in R's survival package on its Rotterdam data, and that fit's predictions for the GBSG trial. Summaries and
  typical values are of those data. The paper's tables were not seen.
development: {patients: 2982, setting: "Rotterdam tumour bank, the Netherlands"}
link: cox
inputs:
  size_class:
    type: category
    levels: [up_to_20, 21_to_50, over_50]
    label: Tumour size
    unit: mm
    default: up_to_20
    summary: {shares: {up_to_20: 0.465, 21_to_50: 0.433, over_50: 0.102}}
  nodes:
    label: Positive lymph nodes
    range: [0, null]
    default: 1
    summary: {mean: 2.712, sd: 4.384, quantiles: {0.05: 0, 0.25: 0, 0.5: 1, 0.75: 4, 0.95: 12}}
  grade: {type: category, levels: [1, 2, 3], label: Tumour grade, default: 3}
linear_predictor: >-
  0.341842289565111 * (size_class == "21_to_50")
  + 0.573554907409854 * (size_class == "over_50")
  + 0.30396511852211 * min(nodes, 19)
  - 0.811166937047857 * rcs(min(nodes, 19), [0, 1, 9], 1)
  + 0.361710071816109 * (grade == 3)
time_unit: years
baseline_survival:
  0.5: 0.990751124831656
  1: 0.968707540641921
  1.5: 0.940405425091179
  2: 0.916738052753788
  2.5: 0.893470238633797
  3: 0.871898240971269
  3.5: 0.849156753700343
  4: 0.835439486674236
  4.5: 0.817435673831461
  5: 0.80380557640619
examples:
  - {inputs: {size_class: up_to_20, nodes: 2, grade: 2}, horizon: 5y, risk: 0.312318, source: R survival}
  - {inputs: {size_class: 21_to_50, nodes: 3, grade: 3}, horizon: 5y, risk: 0.600430, source: R survival}
