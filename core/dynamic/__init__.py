"""Dynamic risk: a model, or its stored scores, followed through repeated measurements."""
