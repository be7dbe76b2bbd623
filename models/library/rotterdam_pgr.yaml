format: 1
name: rotterdam_pgr
title: Rotterdam model with progesterone receptor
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
  pgr:
    label: Progesterone receptor
    unit: fmol/mg
    range: [0, null]
    default: 41
    summary: {mean: 161.8, sd: 291.3, quantiles: {0.05: 0, 0.25: 4, 0.5: 41, 0.75: 198, 0.95: 678.8}}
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
examples:
  - {inputs: {size_class: up_to_20, nodes: 2, grade: 2, pgr: 0}, horizon: 5y, risk: 0.375003, source: R survival}
  - {inputs: {size_class: 21_to_50, nodes: 3, grade: 3, pgr: 0}, horizon: 5y, risk: 0.655291, source: R survival}
