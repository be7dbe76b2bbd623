"""What a run computes. A module in these folders that defines `ANALYSIS` joins every run."""
