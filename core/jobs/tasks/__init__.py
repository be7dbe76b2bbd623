"""What a job can do. Each module defines `perform(arguments, progress)` and returns a JSON mapping."""
