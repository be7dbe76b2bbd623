name: dynamic-risk
about: Risk that is updated as measurements arrive, and an admission model for each level of severity.
outcome: survival
test_share: 0.3
impute: median  # after the last value has been carried forward
selections:
  top 10 by permutation: [{step: permutation, learner: forest, keep: 10}]
checks:
  all variables: []
learners: [forest, lasso, ridge, elastic-net]
tuning: {search: grid, folds: 5}
folds: 5
shap: true
admission:
  name: admission
  outcome: binary
  test_share: 0.3
  drop_columns_over: 0.15
  impute: forest
  selections:
    Spearman filter: [{step: correlation, method: spearman, limit: 0.85}]
  learners: [lightgbm, elastic-net, tree, forest, svm]
  tuning: {search: bayesian, folds: 5, repeats: 5}
  folds: 5
  shap: true
