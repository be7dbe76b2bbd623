"""The files of a report that the app offers, each with its button's label. The first is the main one."""

DOWNLOADS = {"report.pdf": "Download the PDF", "results.json": "Results (JSON)", "study.yaml": "Study file, to rerun"}
