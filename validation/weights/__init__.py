"""Row weights that stand in for the censored, the excluded and the unsampled."""
