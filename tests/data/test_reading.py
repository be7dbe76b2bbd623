import gzip
import zipfile
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import statsmodels.datasets.macrodata
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.core.intake.mapping import mapped_cohort
from cohortlens.data import cohort as cohorts
from cohortlens.data import spool
from cohortlens.data.cohort import Cohort
from cohortlens.data.errors import InputError
from cohortlens.data.mapping.follow_up import dates_of
from cohortlens.data.mapping.rules import Shaping
from cohortlens.data.reading import cohort_from_frame, delimited, limits, read_cohort
from cohortlens.data.reading.dates import parse_dates
from cohortlens.data.reading.numbers import parse_numbers, plain_numbers
from cohortlens.data.reading.options import Reading
from cohortlens.data.variables import Variable

ROWS = 40
CLEAN = pd.DataFrame(
    {
        "id": [f"{number:05d}" for number in range(ROWS)],
        "cost": np.arange(ROWS) * 1250.0,
        "risk": np.linspace(0.01, 0.9, ROWS).round(3),
        "smoker": ["yes", "no"] * (ROWS // 2),
        "site": ["Zürich", "Genève, HUG", "Zürich", None] * (ROWS // 4),
        "seen": pd.date_range("2020-01-05", periods=ROWS, freq="9D"),
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def read(tmp_path):
    def read(content, name="cohort.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cohort(tmp_path / name, reading=Reading(**options))

    return read


def resaved(**changes):
    return CLEAN.assign(**changes).to_csv(index=False)


def with_line(number, line):
    lines = TEXT.splitlines()
    return "\n".join([*lines[:number], line, *lines[number:]]) + "\n"


AS_SAVED = {
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "cp1252": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "continental": CLEAN.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "old line ends": TEXT.replace("\n", "\r"),
    "titles": "Export of 2024\nWard,3\n\n" + TEXT,
    "group names": "Patient,,Model,,,\n" + TEXT,
    "units": with_line(1, ",EUR,(0-1),-,,yyyy-mm-dd"),
    "rule under the header": with_line(1, "-----,----,----,----,----,----"),
    "blank rows": with_line(5, ",,,,,\n\n   "),
    "joined files": with_line(9, TEXT.splitlines()[0]),
    "total": TEXT + "Total,975000,18.2,,,\n",
    "statistics": TEXT + "Mean,24375,0.45,,,\nSD,14613,0.27,,,\nMax,48750,0.9,,,\n",
    "labelled footer": TEXT + "Exported on:,2024-05-01,,,,\n",
    "names in two rows": "id,Numbers,,smoker,site,seen\n,cost,risk,,,\n" + TEXT.split("\n", 1)[1],
    "footer": TEXT + "\n(40 rows affected)\n",
    "closing separator": TEXT.replace("\n", ",\n"),
    "spaces": TEXT.replace(", HUG", "@").replace(",", ", ").replace("@", ", HUG"),
    "thousands": resaved(cost=CLEAN.cost.map("{:,.0f}".format)),
    "mixed case": resaved(smoker=["YES", " No", "Y", "no"] * (ROWS // 4)),
    "level case": TEXT.replace("Zürich", "ZÜRICH ", 2),
    "missing spelled": resaved(site=CLEAN.site.fillna("N/A")),
    "month first": CLEAN.to_csv(index=False, date_format="%m/%d/%y"),
    "month names": CLEAN.to_csv(index=False, date_format="%d%b%Y"),
    "kept zeros": resaved(id='="' + CLEAN.id + '"'),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, way):
    assert read(AS_SAVED[way]).digest == cohort_from_frame(CLEAN).digest


def test_the_clean_file_keeps_every_value(read):
    frame = read(TEXT).frame()
    assert frame.id.tolist() == CLEAN.id.tolist() and frame.risk.tolist() == CLEAN.risk.tolist()
    assert frame.seen.tolist() == CLEAN.seen.tolist() and frame.site.isna().sum() == 10


@pytest.mark.parametrize(
    ("encoding", "levels"),
    [("gbk", ["北京协和医院", "上海市第一人民医院"]), ("shift-jis", ["東京大学病院", "おおさか医療センター"])],
)
def test_east_asian_encodings(read, encoding, levels):
    assert set(read(resaved(site=levels * (ROWS // 2)).encode(encoding)).column("site")) == set(levels)


def test_negatives_as_accountants_write_them(read):
    assert read("a,b\n2.5,1\n(1.5),1\n3-,1\n").column("a").tolist() == [2.5, -1.5, -3]


@pytest.mark.parametrize("suffix", ["parquet", "dta"])
def test_single_precision_reads_as_the_decimals_that_were_typed(tmp_path, suffix):
    typed = pd.DataFrame({"creatinine": [1.2, 123.4, np.nan, 2], "risk": [0.29, 0.00125, 0.58, 1]})
    single, path = typed.assign(third=1 / 3).astype("float32"), tmp_path / f"a.{suffix}"
    single.to_stata(path, write_index=False) if suffix == "dta" else single.to_parquet(path)
    expected = typed.assign(third=single["third"].astype(float))
    pd.testing.assert_frame_equal(read_cohort(path).frame(), expected, check_exact=True)


def test_curly_and_straight_apostrophes_are_one_level(read):
    assert set(read("site,age\nSt Mary's,1\nSt Mary’s,2\nSt Mary's,3\n").column("site")) == {"St Mary's"}


def test_whatever_is_passed_over_is_noted(read):
    notes = " ".join(map(str, read("Export\n" + with_line(5, ",,,,,") + "Total,1,2,,,\n").notes))
    assert "above the header" in notes and "empty line" in notes and "totals" in notes


@pytest.mark.parametrize(
    "subtotal", [",{ward} Total,,{deaths}", "Subtotal,,,{deaths}", "Total for {ward},,1300,", ",{ward} 汇总,,{deaths}"]
)
@pytest.mark.parametrize("wards", [["North", "South", "East"], ["1", "2", "3"]])
def test_subtotals_among_the_patients_are_passed_over(read, subtotal, wards):
    groups = {
        ward: "".join(f"{n}{i},{ward},{60 + i},{int(i == n)}\n" for i in range(9)) for n, ward in enumerate(wards, 1)
    }
    summed = "".join(rows + subtotal.format(ward=ward, deaths=1) + "\n" for ward, rows in groups.items())
    cohort = read(f"id,ward,age,death\n{summed},Grand Total,,3\n")
    assert cohort.digest == read("id,ward,age,death\n" + "".join(groups.values())).digest
    assert "subtotals (3)" in " ".join(map(str, cohort.notes))


@pytest.mark.parametrize(
    ("patient", "subtotals", "grand"),
    [
        ("{id},{ward},60,{died}", "9,{ward} Count,,", "27,Grand Count,,"),
        ("{id},{ward},60,{died}", "{ward} Count,9,,", "Grand Count,27,,"),
        ("{id},{ward},60,{died}", "45,{ward} Total,540,1", "405,Grand Total,1620,3"),
        ("{id},{ward},$60,{died}", ",{ward} Max,$60,1\n,{ward} Total,$540,1", ",Grand Max,$60,1"),
        ("{id},{ward},60,{died}", ",Total {ward},,1", ",Total général,,3"),
        ("{died},{id},H{ward},{ward}", "1,,,{ward} Total\n1,,H{ward} Total,", "3,,Grand Total,"),
        ("{id},60,{died},2024-01-0{number}", ",,1,1/{number}/2024 Total", ",,3,Grand Total"),
    ],
)
def test_subtotals_are_found_whichever_columns_are_grouped_and_summed(read, patient, subtotals, grand):
    """The layouts of Excel's Data > Subtotal. The answer is the same file without those rows."""
    plain = summed = "a,b,c,d\n"
    for number, ward in enumerate(["North", "Total knee", "East"], 1):
        rows = "".join(
            patient.format(id=10 * number + row, ward=ward, died=int(row == number), number=number) + "\n"
            for row in range(9)
        )
        plain, summed = plain + rows, summed + rows + subtotals.format(ward=ward, number=number) + "\n"
    assert read(f"{summed}{grand}\n").digest == read(plain).digest


@pytest.mark.parametrize(
    "text",
    [
        "id,surgery,age,death\n1,Partial,60,0\n2,Subtotal,,1\n3,Partial,62,0\n",
        "id,surgery,age,death\n1,Hip,60,0\n2,Total Hip,,1\n3,Hip,62,0\n",
        "surgery,age,death\nPartial,60,0\nSubtotal,,1\nPartial,61,0\nSubtotal,70,1\nPartial,62,0\n",
        "surgery,sex,remnant\nPartial,F,30\nTotal,M,\nPartial,M,40\n",
        "surgery,age,remnant\nPartial,60,30\nTotal,61,\nTotal,62,\nPartial,63,40\n",
        "surgery,age,death\nPartial,60,0\nTotal,,1\nPartial,62,0\n",
        "surgery,age,death\nTotal hip,70,1\nPartial,60,0\nTotal knee,,1\nPartial,62,0\n",
        "id,surgery,age,death\n1,Hip,60,0\n,Total knee,70,1\n3,Hip,62,0\n",
        "reason,age,death\nFever,60,0\nLow platelet count,,1\nFever,62,0\n",
        "grade,age,death\n3,60,0\nAbove average,70,1\n3,62,0\n",
    ],
)
def test_patients_whose_operation_was_total_or_subtotal_are_kept(read, text):
    assert read(text).rows == text.count("\n") - 1


def test_a_sex_is_one_level_however_it_is_typed_and_a_grade_is_not_a_sex(read):
    cohort = read("sex,size,age\nF,M,1\nFemale,L,2\nF,Male,3\nM,S,4\nmale,M,5\nM,M,6\nOther,S,7\n")
    assert cohort.column("sex").tolist() == ["F", "F", "F", "M", "M", "M", "Other"]
    assert cohort.column("size").nunique() == 4


def test_a_last_patient_whose_level_is_total_is_kept(read):
    assert read("surgery,age,death\n" + "Partial,60,0\nTotal,70,1\n" * 5).rows == 10
    assert read("age,surgery,death\n" + "60,Partial,0\n" * 5 + "70,Total,1\n").rows == 6


def test_none_and_minus_are_levels_among_words_and_missing_among_numbers(read):
    cohort = read("pain,test,age\n" + "none,-,61\nmild,+,none\nmild,+,-\nnone,-,70\n")
    assert cohort.frame().isna().sum().tolist() == [0, 0, 2]


def test_a_late_surprise_retypes_the_whole_column(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4096)
    cohort = read("code,crp,n\n" + "250.10,1,1\n" * 3000 + "007,<0.5,1.6\n" + "1,1,1\n" * 500 + "Total,,9\n")
    assert cohort.rows == 3501 and cohort.column("code")[[0, 3000]].tolist() == ["250.10", "007"]
    assert cohort.column("crp")[3000] == "<0.5" and cohort.column("n")[3000] == 1.6


def test_what_reads_two_ways_stays_text_until_the_user_says(read):
    text = "seen;cost\n01/02/2024;1.234\n03/04/2024;56\n"
    assert [(note.kind, note.column) for note in read(text).notes] == [("ambiguous", "seen"), ("ambiguous", "cost")]
    told = read(text, date_order="day-first", decimal="comma").frame()
    assert told.iloc[0].tolist() == [pd.Timestamp("2024-02-01"), 1234]
    shown = read("seen,left\n01/02/2024,01/31/2025\n03/04/2024,02/01/2025\n")
    assert shown.column("seen")[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_line(7, "00099,1,0.5"), "Row 7 under the header .* has 3 cells"),
        (with_line(7, "see the note"), "Row 7 under the header"),
        (TEXT + "00099", "Row 41 under the header"),
        ('a,b,c\n1,2,x\n3,4,"5 ft\n6,7,y\n8,9,z\n', "quotation mark"),
        (TEXT.split("\n", 1)[1], "no header"),
        ("a,b,a\n1,2,3\n", "more than one column named 'a'"),
        ("a,b\n", "no patients"),
        ("<html><table>\n<tr><td>1</td></tr>\n", "web page"),
        (gzip.compress(TEXT.encode())[:-30], "cut short"),
        (bytes(range(256)) * 20, "not a table"),
        (",".join(f"c{n}" for n in range(5001)) + "\n" + "1," * 5000 + "1\n", "limit of 5,000 columns"),
        (gzip.compress(b"a,b\n" + b"0,0\n" * 15_000_000, 6), "unpacks to over"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 and "\n" not in value else "",
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 30)
    with pytest.raises(InputError, match="limit of 30 rows"):
        read(TEXT)


def test_a_workbook_finds_its_table_or_asks_for_the_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert read_cohort(path).digest == cohort_from_frame(CLEAN).digest
    with pd.ExcelWriter(path, mode="a") as book:
        CLEAN.head(3).to_excel(book, sheet_name="Later", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read_cohort(path)
    assert read_cohort(path, reading=Reading(sheet="later")).rows == 3


def test_workbook_bombs_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", 1
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        read_cohort(tmp_path / "sparse.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 60_000_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_cohort(tmp_path / "packed.xlsx")


@pytest.mark.parametrize("suffix", ["parquet", "sav", "dta", "xpt", "sas7bdat"])
def test_typed_formats_read_like_the_clean_file(tmp_path, suffix):
    path, frame = tmp_path / f"cohort.{suffix}", CLEAN.assign(site=CLEAN.site.fillna(""))
    writers = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}
    writers["sas7bdat"] = pyreadstat.write_sas7bdat
    writers.get(suffix, pd.DataFrame.to_parquet)(frame, str(path))
    assert read_cohort(path).digest == cohort_from_frame(CLEAN).digest


def test_spss_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1.0, 2, 9, 1], "age": [60.0, 999, 70, 80]}),
        str(tmp_path / "a.sav"),
        column_labels={"age": "Age at entry"},
        variable_value_labels={"sex": {1: "Male", 2: "Female", 9: "Refused"}, "age": {999: "Unknown"}},
        missing_ranges={"sex": [9], "age": [{"lo": 900, "hi": 999}]},
    )
    cohort = read_cohort(tmp_path / "a.sav")
    assert cohort.column("sex").dropna().tolist() == ["Male", "Female", "Male"] and cohort.column("age").max() == 80
    assert cohort.labels == {"age": "Age at entry"} and cohort.codes["sex"] == {"Male": "1", "Female": "2"}
    assert [note.count for note in cohort.notes] == [1, 1]


def test_a_stored_cohort_is_the_one_that_was_read(read, tmp_path, monkeypatch):
    monkeypatch.setattr(cohorts, "_CELLS_IN_ROW_GROUP", 50)
    cohort = read("Title\n" + TEXT)
    cohort.write(tmp_path / "kept.parquet")
    kept = Cohort.open(tmp_path / "kept.parquet")
    assert cohorts.content_digest(kept.column, kept.kinds) == cohort.digest and kept.notes == cohort.notes


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_pair_of_marks(cents, marks):
    texts = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert parse_numbers(pa.array(texts)).values.tolist() == [amount / 100 for amount in cents]


@given(
    st.lists(st.text("0123456789.,-+e x", min_size=1, max_size=6), min_size=1, max_size=3),
    st.sampled_from(["point", "comma"]),
)
def test_the_quick_reader_agrees_with_the_careful_one(texts, mark):
    careful = parse_numbers(pa.array(texts), mark)
    assert not (careful.ambiguous & ~np.isnan(careful.values)).any()
    if (quick := plain_numbers(pa.array(texts), mark)) is not None:
        assert quick.to_pylist() == careful.values.tolist()


@given(
    st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2090, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%d%B%Y:%H:%M:%S"]),
)
def test_dates_survive_any_form(moments, form):
    found = parse_dates(pa.array([moment.strftime(form) for moment in moments]), "day-first")
    assert found.values.tolist() == [moment.replace(microsecond=0) for moment in moments]


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2020, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]),
)
def test_the_order_of_day_and_month_is_never_guessed(days, form):
    found = parse_dates(pa.array([day.strftime(form) for day in days]))
    for day, value, ambiguous in zip(days, found.values.tolist(), found.ambiguous, strict=True):
        assert value is None if ambiguous else value.date() == day


@given(st.lists(st.text('ab1,;"\n\t .-', max_size=12), max_size=6))
def test_any_text_is_read_or_refused(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("any") / "any.csv"
    path.write_text("\n".join(lines))
    try:
        cohort = read_cohort(path)
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert len(cohort.frame()) == cohort.rows > 0


def test_a_cohort_too_large_for_memory_is_the_same(read, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 400)
    assert read(TEXT).digest == cohort_from_frame(CLEAN).digest == Cohort.of("", read(TEXT).frame()).digest


def test_a_last_patient_called_max_is_kept(read):
    assert read("name,age,death\nAda,60,0\nBo,61,1\nMax,70,1\nTotal,191,2\n").rows == 3


def test_what_may_be_zero_or_undetectable_is_not_taken_for_missing(read):
    cohort = read("nodes,visits,crp,age\n" + "None,1,ND,.a\n1, - ,0.7,61\n2,2,1.5,.Z\n3,4,2.5,70\n")
    assert cohort.frame().isna().sum().tolist() == [0, 0, 0, 2]
    assert list(cohort.kinds.values()) == ["category", "category", "category", "number"]


def test_points_that_may_mark_thousands_are_asked_about_unless_commas_separate(read):
    text = "days\tscore\n856\t12\n1.204\t40\n"
    assert [note.kind for note in read(text).notes] == ["ambiguous"]
    assert read(text, decimal="comma").column("days")[1] == 1204
    assert read(text.replace("\t", ",")).column("days")[1] == 1.204


def test_merged_cells_belong_to_each_of_their_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = [["id", "age", "Laboratory", None, "died"], [None, None, "crp", "urea", None]]
    rows += [["A", 60, 1.5, 4, 0], [None, None, 2.5, 5, 1], ["B", 70, 3.5, 6, 0], ["C", None, 4.5, 7, 1]]
    for row in [[None, "Admissions"], [], *([None, *row] for row in rows)]:
        book.active.append(row)
    for cells in ("B1:F1", "B3:B4", "C3:C4", "D3:E3", "F3:F4", "B5:B6", "C5:C6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "merged.xlsx")
    frame = read_cohort(tmp_path / "merged.xlsx").frame()
    assert list(frame) == ["id", "age", "crp", "urea", "died"]
    assert frame.id.tolist() == list("AABC") and frame.age.fillna(0).tolist() == [60, 60, 70, 0]


def test_dates_that_a_spreadsheet_half_converted_are_refused(tmp_path):
    def column(cells):
        CLEAN.assign(seen=cells).to_excel(tmp_path / "dates.xlsx", index=False)
        return read_cohort(tmp_path / "dates.xlsx").column("seen")

    opened_abroad = [datetime(d.year, d.day, d.month) if d.day <= 12 else f"{d:%d/%m/%Y}" for d in CLEAN.seen]
    with pytest.raises(InputError, match="swapped the day and month"):
        dates_of("seen", column(opened_abroad), "day-first")
    partly_typed = [day if place % 2 else f"{day:%d/%m/%Y}" for place, day in enumerate(CLEAN.seen)]
    assert column(partly_typed).tolist() == CLEAN.seen.tolist()


@pytest.mark.parametrize("mark", "/.-")
def test_a_two_digit_year_in_front_is_not_taken_for_the_day(tmp_path, mark):
    days = pd.Series(pd.date_range("2019-01-01", periods=60, freq="17D"))

    def read(*parts):
        pd.DataFrame({"seen": days.dt.strftime(mark.join(parts)), "age": 70}).to_csv(tmp_path / "d.csv", index=False)
        return dates_of("seen", read_cohort(tmp_path / "d.csv").column("seen"), None)

    assert (read("%d", "%m", "%y") == days).all()
    with pytest.raises(InputError, match="two-digit year"):
        read("%y", "%m", "%d")


def test_days_counted_from_another_origin_are_not_taken_for_a_spreadsheets():
    assert dates_of("seen", pd.Series([21915.0, 45322.0]), None)[1] == np.datetime64("2024-01-31")
    with pytest.raises(InputError, match="SAS and Stata"):
        dates_of("seen", pd.Series([21915.0, 23406.0]), None)


def test_an_old_excel_file_reads_as_it_was_published():
    folder = Path(statsmodels.datasets.macrodata.__file__).parent
    sheet = read_cohort(folder / "src" / "macrodata.xls" / "macrodata.xls", reading=Reading(sheet="Quarterly")).frame()
    published, since = pd.read_csv(folder / "macrodata.csv"), sheet[sheet.DATE >= "1959"]
    assert since.GDPC96.tolist() == published.realgdp.tolist()
    assert since.DATE.dt.quarter.tolist() == published.quarter.tolist()


def test_stata_labels_and_extended_missing_values(tmp_path):
    frame = pd.DataFrame({"age": [60, "a", 70, "b"], "falls": [0, 2, 9, 1], "smoker": [1, 2, 9, 1]})
    labels = {"age": {"a": "Refused"}, "falls": {9: "9. Don't know"}, "smoker": {1: "Yes", 2: "No", 9: "Unknown"}}
    path = tmp_path / "a.dta"
    pyreadstat.write_dta(frame, str(path), variable_value_labels=labels, missing_user_values={"age": ["a", "b"]})
    cohort = read_cohort(path)
    assert cohort.column("smoker").tolist() == ["Yes", "No", "Unknown", "Yes"]
    as_numbers = mapped_cohort(cohort, Shaping(), dict.fromkeys(frame, Variable())).frame().fillna(-1)
    assert as_numbers.to_dict("list") == {"age": [60, -1, 70, -1], "falls": [0, 2, -1, 1], "smoker": [1, 0, -1, 1]}
