"""Long work: its progress, a process of its own that outlives a page reload, and a cluster."""
