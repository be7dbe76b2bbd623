"""The sections of a validation report. A module in these folders that defines `SECTION` joins it."""
