name: parsimonious-survival
about: A survival model with as few variables as will do, and two risk groups.
outcome: survival
test_share: 0.3
impute: forest
selections:
  screen, LASSO, ranks:
    - {step: univariate, p_below: 0.1}
    - {step: lasso, rule: one-se, measure: ranking}
    - {step: top-k, rankers: [elastic-net, gbm, forest, xgboost], bootstraps: 100, most: 10}
checks:
  screen, LASSO:
    - {step: univariate, p_below: 0.1}
    - {step: lasso, rule: one-se, measure: ranking}
  direct LASSO:
    - {step: lasso, rule: one-se, measure: ranking}
  ranks of all variables:
    - {step: top-k, rankers: [elastic-net, gbm, forest, xgboost], bootstraps: 100, most: 10}
learners: [regression, elastic-net, gbm, xgboost, stack]
tuning: {search: bayesian, folds: 10}
folds: 5
risk_groups: 2
