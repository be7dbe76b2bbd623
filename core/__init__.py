"""The workflow: study, runs and jobs, store, governance, report and command line."""
