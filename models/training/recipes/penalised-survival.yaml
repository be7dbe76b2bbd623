name: penalised-survival
about: Four ways to choose variables, crossed with four survival learners, for data with many gaps.
outcome: survival
test_share: 0.3
outliers_to_missing: true
drop_columns_over: 0.4
drop_rows_over: 0.4
impute: cart
selections:
  adaptive elastic net: [{step: adaptive-elastic-net}]
  SCAD: [{step: scad}]
  MCP: [{step: mcp}]
  information gain: [{step: information-gain}]
learners: [regression, forest, gbm, xgboost]
tuning: {search: grid, folds: 10}
folds: 10
