"""Converts models fitted with other libraries into data-only parts."""
