"""Groups of `validate` options. Each module defines `options(...)`, which returns the study settings given."""
