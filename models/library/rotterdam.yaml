format: 1
name: rotterdam
title: Rotterdam model
citation: McLernon et al., Ann Intern Med 2023;176:105-114; fitted on 2,982 patients of the Rotterdam tumour bank
link: cox
inputs:
  size_class: {type: category, levels: [up_to_20, 21_to_50, over_50], label: Tumour size}
  nodes: {type: number, label: Positive lymph nodes}
  grade: {type: category, levels: [1, 2, 3], label: Tumour grade}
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
