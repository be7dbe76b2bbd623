"""From a cohort as read to the columns and rows of a study."""
