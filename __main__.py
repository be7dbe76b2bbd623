"""`python -m cohortlens`."""

from cohortlens.core.cli.main import main

main()
