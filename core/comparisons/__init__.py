"""What the analyses of groups, comparators, tiers and sites share."""
