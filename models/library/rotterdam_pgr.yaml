format: 1
name: rotterdam_pgr
title: Rotterdam model with progesterone receptor
citation: McLernon et al., Ann Intern Med 2023;176:105-114; fitted on 2,982 patients of the Rotterdam tumour bank
link: cox
inputs:
  size_class: {type: category, levels: [up_to_20, 21_to_50, over_50], label: Tumour size}
  nodes: {type: number, label: Positive lymph nodes}
  grade: {type: category, levels: [1, 2, 3], label: Tumour grade}
  pgr: {type: number, label: Progesterone receptor}
linear_predictor: >-
  0.320448477824676 * (size_class == "21_to_50")
  + 0.554185981513829 * (size_class == "over_50")
  + 0.304993305481971 * min(nodes, 19)
  - 0.819817549927403 * rcs(min(nodes, 19), [0, 1, 9], 1)
  + 0.305189499699439 * (grade == 3)
  - 0.00293041656096265 * min(pgr, 1360)
  + 0.0126724086925079 * rcs(min(pgr, 1360), [0, 41, 486], 1)
time_unit: years
baseline_survival:
  0.5: 0.988540008623073
  1: 0.961217294418975
  1.5: 0.926205860920142
  2: 0.897057494834747
  2.5: 0.868565416803114
  3: 0.842309562762151
  3.5: 0.814797496832191
  4: 0.798298803137301
  4.5: 0.776728249768289
  5: 0.760494884654861
