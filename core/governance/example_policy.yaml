# An EXAMPLE to start from, not a standard. What is good enough depends on the decision that the model supports.
# Change the name and the limits, and agree on them before anyone sees results.
name: Example policy (not a standard)
criteria:
  - events >= 100
  - auc >= 0.7
  - 0.8 <= oe_ratio <= 1.25
  - 0.7 <= calibration_slope <= 1.3
  - net_benefit_gain >= 0.001
  - 0.67 <= oe_ratio <= 1.5 in subgroups
