"""Phrases, tables and charts that several sections share."""
