"""Pages for whoever looks after the store."""
