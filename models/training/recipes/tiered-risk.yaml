name: tiered-risk
about: A model of a yes or no outcome, explained with SHAP and cut into three tiers of risk.
outcome: binary
test_share: 0.3
impute: forest
selections:
  filter, LASSO:
    - {step: correlation, method: pearson, limit: 0.9}
    - {step: lasso, rule: best}
resample: none  # or smote
learners: [regression, forest, knn, svm, xgboost]
tuning: {search: grid, folds: 10, repeats: 5}
folds: 5
risk_groups: 3
shap: true
