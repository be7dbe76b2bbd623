"""What the updating, sample size, assumption and sensitivity analyses share with their pages and commands."""
