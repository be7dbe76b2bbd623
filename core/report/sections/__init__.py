"""The sections of a validation report. A module here that defines `SECTION` joins it."""
