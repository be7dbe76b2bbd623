"""The files of a report that the app offers, each with its button's label. The first is the main one."""

import io
import zipfile
from collections.abc import Mapping

DOWNLOADS = {
    "report.pdf": "Download the PDF",
    "model-facts.pdf": "Card for clinicians",
    "report.docx": "Word",
    "report.html": "HTML",
    "results.json": "Results (JSON)",
    "study.yaml": "Study file, to rerun",
}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Several files as one download."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return output.getvalue()
