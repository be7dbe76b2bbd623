"""Pages that look closer at the study in hand."""
