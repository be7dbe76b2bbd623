"""Models written as a formula, which is interpreted and never executed."""
