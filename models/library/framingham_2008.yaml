format: 1
name: framingham_2008
title: Framingham general cardiovascular risk (2008)
citation: D'Agostino et al., Circulation 2008;117:743-753
outcome: A first cardiovascular event (coronary, cerebrovascular or peripheral disease, or heart failure)
intended_use: Adults of 30 to 74 in primary care, without cardiovascular disease.
checked_against: >-
  Coefficients and baselines, the R package CVrisk. Citation, outcome and ages, the paper's abstract; its tables were
  not seen. The other ranges, and the typical values, have no source.
link: cox
time_unit: years
inputs:
  sex: {type: category, levels: [female, male], label: Sex, default: female}
  age: {label: Age, unit: years, range: [30, 74], default: 55}
  total_cholesterol: {label: Total cholesterol, unit: mg/dL, range: [100, 405], default: 200}
  hdl_cholesterol: {label: HDL cholesterol, unit: mg/dL, range: [10, 100], default: 50}
  systolic_bp: {label: Systolic blood pressure, unit: mmHg, range: [90, 200], default: 125}
  bp_treated: {type: category, levels: [no, yes], label: Treated for high blood pressure, default: no}
  smoker: {type: category, levels: [no, yes], label: Current smoker, default: no}
  diabetes: {type: category, levels: [no, yes], label: Diabetes, default: no}
equations:
  - when: sex == "female"
    linear_predictor: >-
      2.32888 * log(age)
      + 1.20904 * log(total_cholesterol)
      - 0.70833 * log(hdl_cholesterol)
      + 2.76157 * log(systolic_bp) * (bp_treated == "no")
      + 2.82263 * log(systolic_bp) * (bp_treated == "yes")
      + 0.52873 * (smoker == "yes")
      + 0.69154 * (diabetes == "yes")
      - 26.1931
    baseline_survival: {10: 0.95012}
  - when: sex == "male"
    linear_predictor: >-
      3.06117 * log(age)
      + 1.1237 * log(total_cholesterol)
      - 0.93263 * log(hdl_cholesterol)
      + 1.93303 * log(systolic_bp) * (bp_treated == "no")
      + 1.99881 * log(systolic_bp) * (bp_treated == "yes")
      + 0.65451 * (smoker == "yes")
      + 0.57367 * (diabetes == "yes")
      - 23.9802
    baseline_survival: {10: 0.88936}
examples:
  - inputs: {sex: female, age: 61, total_cholesterol: 180, hdl_cholesterol: 47, systolic_bp: 124,
      bp_treated: no, smoker: yes, diabetes: no}
    risk: 0.1048
    source: secondary copy of a worked patient
  - inputs: {sex: male, age: 55, total_cholesterol: 213, hdl_cholesterol: 50, systolic_bp: 140,
      bp_treated: no, smoker: no, diabetes: no}
    risk: 0.1353
    source: CVrisk's tests
  - inputs: {sex: male, age: 53, total_cholesterol: 161, hdl_cholesterol: 55, systolic_bp: 125,
      bp_treated: yes, smoker: no, diabetes: yes}
    risk: 0.1562
    source: secondary copy of a worked patient
