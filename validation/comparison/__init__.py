"""Comparisons between groups, tiers, sites, folds and models."""
