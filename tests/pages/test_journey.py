import http.client
import json
from urllib.parse import urlsplit

import pypdf


def test_from_upload_to_pdf_with_reloads_and_a_restart(visitor, start_app, store, simulate, formula_file, tmp_path):
    hostile = "![x](http://localhost:1/a.png) <b>ward</b>"
    cohort = simulate().drop(columns="died_5y").assign(**{hostile: ["A", "B", None] * 200})
    cohort.to_csv(tmp_path / "ward.csv", index=False)
    with start_app(store) as url:
        visitor.page.goto(url)
        visitor.look("home")
        visitor.press("Use my cohort")
        visitor.sees("Your cohort")
        visitor.upload(tmp_path / "ward.csv")
        visitor.sees("600 rows")
        visitor.look("cohort")
        visitor.press("Confirm and choose the model")
        visitor.page.get_by_text("A formula file").click()
        visitor.look("model")
        visitor.upload(formula_file)
        visitor.press("Design the study")
        visitor.sees(f"{((cohort.years <= 5) & (cohort.death == 1)).sum()} had the event within 5 years")
        visitor.type("At what risk", "30")
        visitor.choose("Subgroups", "sex")
        visitor.choose("Subgroups", "ward")
        visitor.settle()
        visitor.page.reload()
        visitor.look("study")
        visitor.press("Check the data")
        visitor.sees(f"'{hostile}' has missing values")
        visitor.look("checks")
        visitor.press("Run the validation")
        visitor.sees("You can reload this page")
        visitor.page.reload()
        visitor.sees("Per 1,000 patients, at a threshold of 30%")
        visitor.look("results")
        text = "".join(page.extract_text() for page in pypdf.PdfReader(visitor.download("Download the PDF")).pages)
        assert "Does it rank patients?" in text and "Sex: F" in text and "P000" not in text
        visitor.press("More formats")
        values = json.loads(visitor.download("Results (JSON)").read_text())["values"]
        assert {"sex=F", "sex=M"} < {row["group"] for row in values}
        visitor.page.keyboard.press("Escape")
        for section in ("Patients and follow-up", "Discrimination", "Calibration", "Attrition", "What the model"):
            visitor.page.get_by_role("radio", name=section).click()
            visitor.settle()
            visitor.look(section.split()[0])
    with start_app(store) as url:
        visitor.page.goto(f"{url}/results")
        visitor.sees("Per 1,000 patients")
        visitor.page.goto(f"{url}/cohort")
        visitor.choose("Or one used before", "ward.csv")
        visitor.sees("600 rows, 7 columns")


def test_the_app_refuses_other_sites(app_url):
    def answer(**headers):
        connection = http.client.HTTPConnection(urlsplit(app_url).netloc)
        connection.request("GET", "/", headers=headers)
        return connection.getresponse()

    assert "default-src 'self'" in answer().headers["Content-Security-Policy"]
    assert answer(Host="rebound.example").status == 403
    assert answer(Origin="https://other.example").status == 403
