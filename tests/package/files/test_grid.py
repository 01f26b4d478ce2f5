"""A file gives the clean file's table however it was saved, and is written back so."""

import csv
import datetime
import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import lectures_src as ls
from tests.package.files.samples import (
    BODY,
    CLEAN,
    HEADER,
    NUMBERS,
    PENGUINS,
    assert_is_the_penguins,
    european,
    said,
)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (c for row in sheet for c in row if c.data_type == "f"):
            cell.data_type = "s"
    book.save(file)
    return file.getvalue()


ROWS = [list(PENGUINS), *PENGUINS.to_numpy().tolist()]
FIRST, REST = BODY.split("\n", 1)
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned by spaces": PENGUINS.to_string(index=False),
    "spaces before quotes": PENGUINS.to_csv(index=False, quoting=1).replace(",", ", "),
    "German Excel": ("Größen, Woche 3;;;;;\r\n;;;;;\r\n" + european(PENGUINS)).encode(
        "cp1252"
    ),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "marked UTF-8": "\ufeff" + PENGUINS.to_csv(index=False, quoting=1),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Penguins of 2008\n\n" + CLEAN,
    "title with commas": "Bills, flippers, mass, sex, year, site, and so on\n" + CLEAN,
    "export details": "Author,me\nYear,2008\nRows,39\n" + CLEAN,
    "sep line": "sep=;\n" + european(PENGUINS),
    "group names": ",,Bill,,Body,\n" + CLEAN,
    "units": f"{HEADER}\n,,mm,mm,mm,g\n{BODY}",
    "a unit for every column": f"{HEADER}\ntext,text,(mm),(mm),(mm),(g)\n{BODY}",
    "empty rows": f"\n{HEADER}\n,,,,,\n{FIRST}\n  \n\n{REST},,,,,\n",
    "repeated names": f"{HEADER}\n{FIRST}\n{HEADER}\n{REST}",
    "footnote": CLEAN + "\nSource: Palmer Station\n",
    "spare separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "pandas' index": PENGUINS.to_csv(),
    "R's row names": PENGUINS.set_axis(range(1, 40)).to_csv(sep=" ")[1:],
    "workbook": workbook(birds=ROWS),
    "workbook with notes": workbook(
        notes=[["Counted in", 2008]],
        birds=[[None, "Penguins"], [], *([None, *row] for row in ROWS)],
    ),
}


@pytest.mark.parametrize("case", SAVED)
def test_the_path_is_enough(read, case):
    assert_is_the_penguins(read(SAVED[case]))


@pytest.mark.parametrize("case", SAVED)
def test_a_completed_file_reads_again(read, case):
    table = read(SAVED[case])
    score = pd.DataFrame({"größe, neu": np.linspace(-1.25, 8.25, 39)}).drop(3)
    again = ls.read_table(table.save(score)[0])
    assert_array_equal(again.measurements, NUMBERS.join(score))
    assert list(again.measurements) == [*NUMBERS, *score]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_letters_arrive_as_they_were_typed(read, encoding):
    table = PENGUINS.rename(columns={"body_mass_g": "Größe"}).replace(
        "Adelie", "Adélie"
    )
    found = read(european(table).encode(encoding))
    alone = read(european(table.iloc[:, 2:]).encode(encoding))  # among numbers only
    assert list(alone.measurements) == list(found.measurements)
    assert "Größe" in found.measurements and found.categories.iat[0, 0] == "Adélie"


def test_an_encoding_is_obeyed_and_a_wrong_one_refused(read):
    content = CLEAN.replace("Dream", "Łódź").encode("cp1250")
    assert "Łódź" in set(read(content, encoding="cp1250").categories["island"])
    assert "If '£ódŸ' looks wrong, pass an encoding." in said(read(content))
    with pytest.raises(ValueError, match="encoding="):
        read(content, encoding="utf-8")


def test_it_says_how_it_read_the_file(read):
    assert str(read("Penguins\n\n" + european(PENGUINS))).startswith(
        "- Read 39 rows and 6 columns from ascii text separated by ';'.\n"
        "- Lines passed over as titles or units: 1.\n"
        "- Spellings read: '39,1' as 39.1 in bill_length_mm,"
    )


def test_a_first_line_of_numbers_may_be_names_or_data(read):
    with pytest.raises(ValueError, match=r"line 1, \['Adelie'.*header=None"):
        read(BODY)
    assert_array_equal(read(BODY, header=None).measurements, NUMBERS)
    years = "Yields\nfarm,site,2019,2020,2021,2022\n" + BODY
    with pytest.raises(ValueError, match="skiprows=1, header=0"):
        read(years)
    X = read(years, skiprows=1, header=0).measurements
    assert list(X) == ["2019", "2020", "2021", "2022"] and len(X) == 39


def test_lines_are_skipped_as_pandas_would(read):
    assert_is_the_penguins(read('"Birds" of 2008\n' + CLEAN, skiprows=1))
    assert_is_the_penguins(read(f"{HEADER}\na,b,c,d,e,f\n{BODY}", skiprows=[1]))
    assert_is_the_penguins(read(CLEAN, sep=",", decimal=".", na_values=[], skiprows=0))


def test_a_table_of_words_alone_keeps_its_first_row(read):
    table = read("Birds\n" + PENGUINS.iloc[:, :2].to_csv(index=False))
    assert table.measurements.shape == (39, 0)
    assert_array_equal(table.categories, PENGUINS.iloc[:, :2])


@pytest.mark.parametrize("mark", ["NA", "not seen", "-"])
@pytest.mark.parametrize("d", [1, 4])
def test_a_first_row_without_numbers_is_not_the_heading(read, mark, d):
    table = PENGUINS.iloc[:, 1 : 2 + d].astype(object)
    table.iloc[0, 1:] = mark
    X = read(table, na_values=[mark]).measurements
    assert list(X) == list(NUMBERS)[:d] and len(X) == 39
    assert_array_equal(X[1:], NUMBERS.iloc[1:, :d])


def test_nor_is_one_that_stands_after_an_empty_line(read):
    X = read("site,mass\n\nDream,NA\nDream,3\nCove,7\nCove,4\n").measurements
    assert_array_equal(X["mass"], [np.nan, 3, 7, 4])


def test_details_as_wide_as_the_table_are_passed_over_or_named(read):
    pair = NUMBERS.iloc[:, :2].to_csv(index=False)
    assert list(read("Author,me\n\n" + pair).measurements) == list(NUMBERS)[:2]
    with pytest.raises(ValueError, match=r"Line 2 .*skiprows="):
        read("Author,me\n" + pair)


@pytest.mark.parametrize("name", ["mass", "body mass"])
@pytest.mark.parametrize("decimal", ".,")
def test_one_column_is_read_rightly_or_not_at_all(read, name, decimal):
    x = NUMBERS.iloc[:, :1].set_axis([name], axis=1)
    content = x.to_csv(index=False, sep=";", decimal=decimal)
    try:
        table = read(content)
    except ValueError as error:
        assert "sep=" in str(error)
        table = read(content, sep=";")
    assert table.measurements.to_dict() == x.to_dict()


def test_blank_and_repeated_names_are_told_apart(read):
    X = read("a,b,x,x,,x\n" + BODY).measurements
    assert list(X) == ["x", "x.1", "Unnamed: 4", "x.2"]


@pytest.mark.parametrize("later", ["Adelie", '"Adelie"', 'Adelie"'])
def test_a_stray_quotation_mark_names_its_line(read, later):
    lines = [HEADER, "", *BODY.splitlines()]
    lines[3] = lines[3].replace("Adelie", '"Adelie,\nperhaps"')  # this one is closed
    lines[6], lines[12] = '"' + lines[6], lines[12].replace("Adelie", later)
    with pytest.raises(ValueError, match=r"Line 8, .* quotation mark"):
        read("\n".join(lines))


def test_a_line_with_a_field_too_many_is_named(read):
    with pytest.raises(ValueError, match=r"Line 2 has '3750.0' beyond the 6"):
        read(CLEAN.replace("39.1", "39,1", 1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\ufeff\n\n", "empty"),
        (HEADER, "0 rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither plain text nor a workbook"),
        (workbook(birds=ROWS)[:2000], "neither plain text nor a workbook"),
    ],
    ids=range(5),
)
def test_a_file_without_a_table_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_two_sheets_of_numbers_need_a_choice(read):
    content = workbook(spring=ROWS[:9], summer=ROWS)
    with pytest.raises(ValueError, match=r"sheet_name=.*\['spring', 'summer'\]"):
        read(content)
    assert_is_the_penguins(read(content, sheet_name="summer"))
    assert len(read(content, sheet_name=0).measurements) == 8
    with pytest.raises(ValueError, match="one of"):
        read(content, sheet_name="winter")


def test_a_workbook_s_numbers_need_no_decimal_mark_and_its_errors_are_named(read):
    rows = [["x", "y"], [1.234, "2,5"], [2.345, 3.5], [3.456, "#N/A"], [4.567, 1]]
    expected = [[1.234, 2.5], [2.345, 3.5], [3.456, np.nan], [4.567, 1]]
    assert_array_equal(read(workbook(a=rows)).measurements, expected)
    with pytest.raises(ValueError, match=r"Line 6 .*'#DIV/0!'"):
        read(workbook(a=[*rows, [5, "#DIV/0!"]]))


GAPPY = NUMBERS.mask(np.arange(39 * 4).reshape(39, 4) == 23)  # the mass in row 5
TEXTS = ["None", "NA", " =1+1", "=A1", "+ve", 'a "b"', "x;=1", "x,=1", "é\nlines", ""]


@pytest.mark.parametrize(
    ("sep", "decimal", "encoding"),
    [(",", ".", "utf-8-sig"), (";", ",", "cp1252"), ("\t", ".", "utf-16")],
)
def test_only_the_gap_differs_in_the_completed_file(save, sep, decimal, encoding):
    table = GAPPY.assign(postcode=np.resize(["03914", "None", "10115"], 39))
    table.insert(0, "remark", np.resize(TEXTS, 39))
    text = table.to_csv(sep=sep, decimal=decimal, na_rep="n/a", lineterminator="\r\n")
    path = save((text := "Birds\r\n\r\n" + text).encode(encoding))
    (done,) = ls.read_table(path).save(GAPPY.fillna(4000.53).mask(GAPPY.notna(), 0))
    assert done.name == "données (copy 2)-completed.csv"
    assert done.read_bytes() == text.replace("n/a", f"4000{decimal}5").encode(encoding)


def test_a_filled_cell_is_spelt_like_its_neighbours(read):
    table = read("share;cost;n\n12%;$5;3\n;;\n;;4\n15%;$7;9\n31%;$8;\n")
    (done,) = table.save(table.measurements.fillna(6.5))
    assert done.read_text().splitlines()[3::2] == ['"6,5%";"$6,5";4', "31%;$8;6,5"]


def test_new_text_never_becomes_a_formula(read):
    table = read(CLEAN)
    (done,) = table.save(pd.DataFrame({"=a": ["@b", "x;=1"], "n": [-1.5, 2]}))
    rows = list(csv.reader(done.read_text().splitlines()))
    assert [row[6:] for row in rows[:3]] == [
        ["'=a", "n"],
        ["'@b", "-1.5"],
        ["x;=1", "2"],
    ]
    assert '"x;=1"' in done.read_text()


def test_a_completed_workbook_keeps_each_cell_s_type(save):
    day = datetime.datetime(2008, 11, 9)
    rows = [["x", "y", "note", "seen"], [1.5, 2, "=1+1", day], [2.5, None, "007", day]]
    rows += [[4.25, 7, None, day], [3, 5, True, day]]
    table = ls.read_table(save(workbook(a=rows), "a.xlsx"))
    (done,) = table.save(table.measurements.fillna(3.5))
    sheet = openpyxl.load_workbook(done).active
    rows[2][1] = 3.5
    assert [list(row) for row in sheet.values] == rows and sheet["C2"].data_type == "s"


def test_no_file_is_ever_replaced(save, tmp_path):
    table = ls.read_table(path := save(GAPPY, "a.csv"))
    (tmp_path / "a-completed.csv").hardlink_to(path)
    (tmp_path / "a-report-2.txt").write_text("My own remarks")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for _ in range(2):  # the same results are not saved twice
        new = table.save(NUMBERS, "Report")
    assert [file.name for file in new] == ["a-completed-3.csv", "a-report-3.txt"]
    assert set(tmp_path.iterdir()) == {*before, *new}
    assert {file: file.read_bytes() for file in before} == before
    assert table.save(NUMBERS, folder=tmp_path / "out")[0].parent == tmp_path / "out"


def test_results_for_other_rows_are_refused(read):
    table = read(CLEAN, leave_out_rows=[0])
    assert "in leave_out_rows): 0." in said(table)
    with pytest.raises(ValueError, match="the table's rows"):
        table.save(table.measurements.reset_index(drop=True))


def test_the_libraries_are_needed_only_to_read_a_file():
    hide = "'chardet', 'clevercsv', 'openpyxl', 'pandas', 'python_calamine'"
    program = f"import sys; sys.modules.update(dict.fromkeys([{hide}]))\n"
    program += "import lectures_src as ls; print('imported'); ls.read_table('a.csv')"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True
    )
    assert done.stdout == "imported\n" and "[files]" in done.stderr.splitlines()[-1]


def test_a_gap_is_filled_with_a_category_as_the_file_spells_it(read):
    table = read("v,x\n-,1.5\n+,2.5\n,3.1\n-,4.2\n+,2\n", categorical=["v"])
    (done,) = table.save(table.categories.fillna("-"))
    assert [*ls.read_table(done, categorical=["v"]).categories["v"]] == [*"-+--+"]
    with pytest.raises(ValueError, match="must be a DataFrame"):
        table.save(table.measurements.to_numpy())
