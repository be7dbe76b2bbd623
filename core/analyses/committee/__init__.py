"""The evidence against a committee's criteria, and over time."""
