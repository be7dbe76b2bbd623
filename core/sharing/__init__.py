"""Who may do what on a shared server, and how that server is set up."""
