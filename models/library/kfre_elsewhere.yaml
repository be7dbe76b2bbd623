format: 1
name: kfre_elsewhere
title: Kidney Failure Risk Equation, 4 variables (outside North America)
citation: Tangri et al., JAMA 2011;305:1553-1559 and JAMA 2016;315:164-174
outcome: Kidney failure treated by dialysis or transplant
intended_use: Adults with chronic kidney disease of stages 3 to 5. It does not allow for death as a competing event.
checked_against: >-
  Predictions, the Python package kfre 0.1.18. Citations and the upper end of eGFR, other software that implements it;
  the papers were not seen. The typical values are those at which the equation is centred.
link: cox
inputs:
  age: {label: Age, unit: years, range: [18, null], default: 70}
  sex: {type: category, levels: [female, male], label: Sex, default: male}
  egfr: {label: eGFR, unit: mL/min/1.73m2, range: [0, 60], default: 36}
  acr: {label: Urine albumin-to-creatinine ratio, unit: mg/g, range: [0, null], default: 170}
linear_predictor: >-
  -0.2201 * (age / 10 - 7.036)
  + 0.2467 * ((sex == "male") - 0.5642)
  - 0.5567 * (egfr / 5 - 7.222)
  + 0.4510 * (log(acr) - 5.137)
time_unit: years
baseline_survival: {2: 0.9832, 5: 0.9365}
examples:
  - {inputs: {age: 55, sex: male, egfr: 45, acr: 120}, horizon: 2y, risk: 0.008363, source: kfre}
  - {inputs: {age: 72, sex: female, egfr: 18, acr: 800}, horizon: 5y, risk: 0.564419, source: kfre}
