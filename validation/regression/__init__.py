"""The weighted Cox and logistic fitters that serve every layer."""
