"""scikit-learn and scikit-survival: preprocessing, estimators and their trees."""
