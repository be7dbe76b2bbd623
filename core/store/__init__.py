"""The store: a DuckDB catalogue beside immutable files, in a folder that only its owner can read."""
