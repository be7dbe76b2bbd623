import contextlib
import io
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.data.errors import InputError
from cohortlens.models.examples import one_patient
from cohortlens.models.formula.coefficient_table import Row, read_table
from cohortlens.models.formula.transcription import mean_predictor, proved, table_inputs, transcribed_model

# As R prints its fits to the survival package's gbsg data.
R_COX = """Call:
coxph(formula = Surv(rfstime, status) ~ log(size) + meno + factor(grade) +
    I(age/10), data = g)

  n= 686, number of events= 299

                   coef exp(coef) se(coef)      z Pr(>|z|)
log(size)       0.52094   1.68360  0.12938  4.026 5.67e-05 ***
menopost        0.28710   1.33256  0.18150  1.582  0.11369
factor(grade)2  0.86065   2.36469  0.24609  3.497  0.00047 ***
factor(grade)3  1.08635   2.96345  0.26198  4.147 3.37e-05 ***
I(age/10)      -0.13722   0.87178  0.09136 -1.502  0.13311

               exp(coef) exp(-coef) lower .95 upper .95
log(size)         1.6836     0.5940    1.3065     2.170
"""
R_LOGISTIC = """Coefficients:
               Estimate Std. Error z value Pr(>|z|)
(Intercept)    -0.93696    0.18257  -5.132 2.86e-07 ***
nodes           0.11959    0.02926   4.088 4.36e-05 ***
menopost        0.26621    0.23665   1.125    0.261
nodes:menopost -0.02178    0.03716  -0.586    0.558
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
"""
KNOWN = {"meno": ["post", "pre"], "nodes": [], "age": []}
REFERENCES = {"meno": ["pre"], "grade": ["1"]}


def built(text, link, **keys):
    rows = read_table(text, KNOWN)
    return transcribed_model("m", link, rows, table_inputs(rows, REFERENCES), **keys)


def test_r_tables_give_rs_predictions():
    """R: basehaz(centered = FALSE) and survfit for the Cox model; predict(type = "response") for the other."""
    patient = {"size": 30, "meno": "post", "grade": 3, "age": 60}
    cox = proved(built(R_COX, "cox", baseline=["5y=0.9062499"], centre=0), patient, "63.3%")
    assert cox.description.examples[0].risk == 0.633
    logistic = proved(built(R_LOGISTIC, "logistic"), {"nodes": 4, "meno": "post"}, "0.43057")
    assert list(logistic.inputs) == ["nodes", "meno"]
    with pytest.raises(InputError, match="whether the baseline is centred"):
        built(R_COX, "cox", baseline=["5y=0.9062499"])
    with pytest.raises(InputError, match="should be 0.633, but comes out as"):
        proved(built(R_COX, "cox", baseline=["5y=0.9062499"], centre=1.9), patient, "63.3%")


@pytest.mark.parametrize(
    "text",
    [
        "Coefficient\tTerm\n0.4\tage\n-1.2\tbmi",
        "estimate,std.error,term\n0.4,0.1,age\n-1.2,0.3,bmi",
        " se  coef  variable\n0.1   0.4  age\n0.3  -1.2  bmi",
        '"","term","estimate"\n"1","age",0.4\n"2","bmi",-1.2',
        "     exp(coef)  coef\nage       1.49   0.4\nbmi       0.30  -1.2",
        "se\tcoef\nage\t0.1\t0.4\nbmi\t0.3\t-1.2",
    ],
)
def test_terms_and_estimates_are_found_in_whichever_column_they_are(text):
    """The answer is what was typed. The last three are laid out as by R's write.csv, print and write.table."""
    assert {row.term: row.coefficient for row in read_table(text)} == {"age": 0.4, "bmi": -1.2}


def test_lifelines_summary():
    from lifelines import CoxPHFitter
    from lifelines.datasets import load_rossi

    fitted = CoxPHFitter().fit(load_rossi(), "week", "arrest", formula="age + C(fin) + np.log(prio + 1)")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        fitted.print_summary(decimals=5, style="ascii")
    rows = read_table(printed.getvalue())
    assert [row.coefficient for row in rows] == pytest.approx(fitted.params_.tolist(), abs=1e-5)
    assert [row.term for row in rows] == ["age", '(fin == "1")', "log(prio + 1)"]


PAPER = [
    ["Variable", "Adjusted HR (95% CI)", "P"],
    ["Age, per 10 years", "1.35 (1.21–1.50)", "<0.001"],
    ["Stage"],
    ["  I", "1.00 (reference)"],
    ["  II", "0.80 (0.61–1.10)", "0.20"],
    ["Serum creatinine (mg/dL)", "2.10 (1.50–3.00)", "0.01"],
]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join("\t".join(row) for row in PAPER),
        "\r\n".join("    ".join(row) for row in PAPER),
        "\n".join(" ".join(row) for row in PAPER),
        "\n".join(";".join(row).replace(".", ",") for row in PAPER),
        "\n".join(",".join([f'"{row[0]}"' if "," in row[0] else row[0], *row[1:]]) for row in PAPER),
        "\n".join("\t".join(row).replace(".", "·") for row in PAPER),
    ],
    ids=["tabs", "columns", "from a PDF", "decimal commas", "CSV", "raised points"],
)
def test_a_papers_table_however_it_was_copied(text):
    rows = read_table(text)
    assert [row.term for row in rows] == ["Age / 10", '(Stage == "I")', '(Stage == "II")', "serum_creatinine"]
    assert [math.exp(row.coefficient) for row in rows] == pytest.approx([1.35, 1, 0.8, 2.1])
    assert table_inputs(rows, {})["Stage"].levels == ("I", "II")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age 1.03\nmale 1.4", "No header says"),
        ("Term\tCrude HR\tAdjusted HR\nage\t1.1\t1.2", "several columns of estimates"),
        ("Variable Mean HR (95% CI)\nAge 61.2 1.03 (1.01-1.05)", "Other numbers come before"),
        ("Variable HR (95% CI) β\nAge 1.03 (1.01-1.05) 0.03", "Other numbers come before"),
        ("Term\tOR\nAge, per SD\t1.2", "how large its step is"),
        ("Term\tOR\nage\t-0.2", "impossible number"),
        ("Coef term\n0.4 age", "terms come after their numbers"),
        ("Variable\tLevel\tOR\nStage\tII\t1.5\n\tIII\t2.5", "estimate '2.5' has no term"),
        ("Term\tcoef\nage\t3.25-", "'age' has no number"),
        ("  coef\nage  NA", "'age' has no number"),
        ("Term  coef\nsex[T.M]  0.4", "reference level of 'sex'"),
        ("Term\tOR\nage\t1.1\nTotal\t686", "'Total' looks like a total"),
        ("Term\tOR\nSex\nF\tRef\nM\t1.2\nTotal (n)\t686", "looks like a total"),
        ("Term\tOR\nSmoking\t\nDiabetes\t1.5\nStroke\t1.2", "'Smoking' has no estimate"),
        ("Term\tOR\nSmoking\t\nage\t1.1", "'Smoking' has no estimate"),
        ("Term\tOR\nage\t1.1\nSmoking\t", "'Smoking' has no estimate"),
        ("Term\tOR\nStage\n  I\tRef\n  II\t\n  III\t2.1", "'II' has no estimate"),
        ("Term  coef\nage  0.4", "needs its intercept"),
        ("Term  coef\nage  0.4\nage  0.2\nIntercept  1.0", "same term"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        built(text, "logistic")


@pytest.mark.parametrize(
    "label",
    [
        "age'",
        "rcs(age, 3)age'",
        "ns(age, 3)1",
        "bs(age, df=4)[1]",
        "poly(age, 2)1",
        "Age (spline 2)",
        "Age spline\n  1",
    ],
)
def test_a_spline_row_is_refused_rather_than_misread(label):
    with pytest.raises(InputError, match="is a spline or polynomial term"):
        read_table(f"Term\tHR\n{label}\t1.2")


@pytest.mark.parametrize(
    ("label", "at_20"),
    [
        ("x, per 5 mL/min decrease", -4),
        ("x (per unit lower)", -20),
        ("x, 10-year increase", 2),
        ("x, per 1,000", 0.02),
        ("x, per 0,5", 40),
        ("x, per 10⁹/L", 20),
        ("x, per 10 × 10^9/L", 2),
        ("x, per doubling", math.log2(20)),
        ("x ≥20 years", 1),
        ("I(x > 30)TRUE", 0),
        ("(x/10)^-2", 0.25),
        ("I(x - 5):log(x + 1)", 15 * math.log(21)),
        ("x³", 8000),
        ("hinge(x, 15)", 5),
        ("rcs(x, [0,30,60], 1)", 8000 / 3600),
    ],
)
def test_a_label_means_what_it_says(label, at_20):
    model = built(f"Term\tβ\n{label}\t2", "cox")
    assert model.score(one_patient(model, {"x": 20})) == pytest.approx([2 * at_20])


@pytest.mark.parametrize(
    ("header", "printed", "coefficient"),
    [
        ("β", "3.2 × 10−4", 0.00032),
        ("β", "‑3.2×10⁻² (0.1)", -0.032),
        ("β", "－３．２５", -3.25),
        ("B", "-,045", -0.045),
        ("Log hazard ratio", "0.5", 0.5),
        ("ln(OR)", "0.5", 0.5),
        ("Estimate (HR)", "2", math.log(2)),
    ],
)
def test_a_number_is_read_on_its_headers_scale(header, printed, coefficient):
    assert read_table(f"Term\t{header}\nIL-6\t{printed}") == [Row("IL-6", "il_6", pytest.approx(coefficient))]


def test_total_may_be_a_level_and_a_footnote_is_passed_over():
    rows = read_table("Term\tHR\nSurgery\n  Total\t1.5\nMeno\npost\t1.2\nHR = hazard ratio", KNOWN)
    assert [row.term for row in rows] == ['(Surgery == "Total")', '(meno == "post")']


def test_statas_table():
    rows = read_table("""
          _t | Haz. ratio   Std. err.      z    P>|z|     [95% conf. interval]
-------------+----------------------------------------------------------------
       grade |
          2  |      2.365   .5819275     3.50   0.000     1.459832    3.830429
             |
       nodes |       .951   .0077017    -4.96   0.000     .9430057    .9657622
""")
    assert {row.term: math.exp(row.coefficient) for row in rows} == pytest.approx(
        {'(grade == "2")': 2.365, "nodes": 0.951}
    )


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=6), st.sampled_from(["\t", "  ", " ", ";", ",", ", ", " | "]))
def test_coefficients_are_read_as_printed(values, separator):
    lines = [f"x{place}{separator}{value:.6e}{separator}0.5".replace("-", "−", 1) for place, value in enumerate(values)]
    rows = read_table("\n".join([separator.join(["term", "coef", "se"]), *lines]))
    assert [row.coefficient for row in rows] == pytest.approx(values, rel=1e-6)
    assert [row.term for row in rows] == [f"x{place}" for place in range(len(values))]


@given(st.text(' \t\n,;|:()[]"=^*per0.1-Rx', max_size=60))
def test_any_text_gives_a_model_or_a_message(text):
    with contextlib.suppress(InputError):
        assert built(f"Term\tcoef\n{text}", "cox").inputs is not None


def test_the_average_patient_s_predictor_needs_every_term_s_mean():
    age, male = Row("Age", "age", 0.05), Row("Male", 'sex == "M"', 0.4)
    assert mean_predictor({age: 60, male: 0.5}) == pytest.approx(3.2)
    assert mean_predictor({age: 60, male: None}) is None
