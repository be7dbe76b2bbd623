format: 1
name: pooled_cohort_equations
title: Pooled Cohort Equations (2013)
citation: Goff et al., Circulation 2014;129(25 Suppl 2):S49-S73
outcome: A first atherosclerotic event (myocardial infarction, coronary death or stroke)
intended_use: >-
  Adults of 40 to 79 without atherosclerotic cardiovascular disease. The equations were fitted on white and Black
  Americans; the race 'other' takes the white equations.
checked_against: >-
  Coefficients, baselines and four test patients, the R package CVrisk. Citation, ranges and tiers, other software
  that implements it; the paper was not seen. The typical values have no source.
link: cox
time_unit: years
tiers: {0: Low, 0.05: Borderline, 0.075: Intermediate, 0.2: High}
inputs:
  race: {type: category, levels: [white, black, other], label: Race, default: white}
  sex: {type: category, levels: [female, male], label: Sex, default: female}
  age: {label: Age, unit: years, range: [40, 79], default: 55}
  total_cholesterol: {label: Total cholesterol, unit: mg/dL, range: [130, 320], default: 200}
  hdl_cholesterol: {label: HDL cholesterol, unit: mg/dL, range: [20, 100], default: 50}
  systolic_bp: {label: Systolic blood pressure, unit: mmHg, range: [90, 200], default: 125}
  bp_treated: {type: category, levels: [no, yes], label: Treated for high blood pressure, default: no}
  smoker: {type: category, levels: [no, yes], label: Current smoker, default: no}
  diabetes: {type: category, levels: [no, yes], label: Diabetes, default: no}
equations:
  - when: sex == "female" and race != "black"
    linear_predictor: >-
      -29.799 * log(age)
      + 4.884 * log(age) ** 2
      + 13.54 * log(total_cholesterol)
      - 3.114 * log(age) * log(total_cholesterol)
      - 13.578 * log(hdl_cholesterol)
      + 3.149 * log(age) * log(hdl_cholesterol)
      + 2.019 * log(systolic_bp) * (bp_treated == "yes")
      + 1.957 * log(systolic_bp) * (bp_treated == "no")
      + 7.574 * (smoker == "yes")
      - 1.665 * log(age) * (smoker == "yes")
      + 0.661 * (diabetes == "yes")
      + 29.18
    baseline_survival: {10: 0.9665}
  - when: sex == "female" and race == "black"
    linear_predictor: >-
      17.114 * log(age)
      + 0.94 * log(total_cholesterol)
      - 18.92 * log(hdl_cholesterol)
      + 4.475 * log(age) * log(hdl_cholesterol)
      + 29.291 * log(systolic_bp) * (bp_treated == "yes")
      - 6.432 * log(age) * log(systolic_bp) * (bp_treated == "yes")
      + 27.82 * log(systolic_bp) * (bp_treated == "no")
      - 6.087 * log(age) * log(systolic_bp) * (bp_treated == "no")
      + 0.691 * (smoker == "yes")
      + 0.874 * (diabetes == "yes")
      - 86.61
    baseline_survival: {10: 0.9533}
  - when: sex == "male" and race != "black"
    linear_predictor: >-
      12.344 * log(age)
      + 11.853 * log(total_cholesterol)
      - 2.664 * log(age) * log(total_cholesterol)
      - 7.99 * log(hdl_cholesterol)
      + 1.769 * log(age) * log(hdl_cholesterol)
      + 1.797 * log(systolic_bp) * (bp_treated == "yes")
      + 1.764 * log(systolic_bp) * (bp_treated == "no")
      + 7.837 * (smoker == "yes")
      - 1.795 * log(age) * (smoker == "yes")
      + 0.658 * (diabetes == "yes")
      - 61.18
    baseline_survival: {10: 0.9144}
  - when: sex == "male" and race == "black"
    linear_predictor: >-
      2.469 * log(age)
      + 0.302 * log(total_cholesterol)
      - 0.307 * log(hdl_cholesterol)
      + 1.916 * log(systolic_bp) * (bp_treated == "yes")
      + 1.809 * log(systolic_bp) * (bp_treated == "no")
      + 0.549 * (smoker == "yes")
      + 0.645 * (diabetes == "yes")
      - 19.54
    baseline_survival: {10: 0.8954}
examples:
  - inputs: {race: white, sex: female, age: 55, total_cholesterol: 213, hdl_cholesterol: 50,
      systolic_bp: 140, bp_treated: no, smoker: no, diabetes: no}
    risk: 0.0276
    source: CVrisk
  - inputs: {race: black, sex: female, age: 55, total_cholesterol: 213, hdl_cholesterol: 50,
      systolic_bp: 140, bp_treated: no, smoker: no, diabetes: no}
    risk: 0.0508
    source: CVrisk
  - inputs: {race: white, sex: male, age: 55, total_cholesterol: 213, hdl_cholesterol: 50,
      systolic_bp: 140, bp_treated: no, smoker: no, diabetes: no}
    risk: 0.0701
    source: CVrisk
  - inputs: {race: black, sex: male, age: 55, total_cholesterol: 213, hdl_cholesterol: 50,
      systolic_bp: 140, bp_treated: no, smoker: no, diabetes: no}
    risk: 0.0795
    source: CVrisk
