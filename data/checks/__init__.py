"""The catalogue of data checks. A module here that defines `CHECKS` joins it."""
