"""What a run computes. A module here that defines `ANALYSIS` joins every run."""
