name: claims-nowcast
about: Who is about to have the outcome, from coded claims or a ready wide table.
outcome: binary
test_share: 0.2
impute: median
selections:
  LightGBM importance: [{step: importance, learner: lightgbm, times_mean: 1.25}]
  XGBoost importance: [{step: importance, learner: xgboost, times_mean: 1.25}]
  forest importance: [{step: importance, learner: forest, times_mean: 1.25}]
  tree importance: [{step: importance, learner: tree, times_mean: 1.25}]
checks:
  all variables: []
resample: none  # or undersample
learners: [regression, tree, forest, xgboost, lightgbm]
tuning: {search: none}
folds: 5
shap: true
