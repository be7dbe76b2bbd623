"""One command per module. Each defines `register(app)`, and imports the workflow only when it runs."""
