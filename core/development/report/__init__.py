"""What a development report adds to a validation report."""
