"""Plain answers to a committee's questions, made from the results by fixed rules."""
