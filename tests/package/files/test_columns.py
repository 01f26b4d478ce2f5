"""Which rows and columns are modelled, and what a cell is taken to mean."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import lectures_src as ls
from tests.package.files.samples import (
    CLEAN,
    HEADER,
    NUMBERS,
    PENGUINS,
    assert_is_the_penguins,
    european,
    said,
    with_masses,
)


def grouped(mark):
    return with_masses(lambda mass: f"{mass:,.0f}".replace(",", mark))


def patients(n=240):
    values = np.random.default_rng(0).normal([70, 170], [12, 9], (n, 2))
    return pd.DataFrame(values.round(1), columns=["weight", "height"])


SPELT = {
    "thousands commas": grouped(","),
    "thousands points": european(grouped(".")),
    "no-break spaces": european(grouped("\xa0")),
    "Swiss": grouped("’"),
    "exponents": european(PENGUINS, float_format="%.4E"),
    "quoted decimal commas": PENGUINS.to_csv(index=False, decimal=","),
    "one comma among points": CLEAN.replace(",", ";").replace("39.1", "39,1"),
    "units": with_masses("{} g".format),
    "currency": with_masses("${:,.2f}".format),
}


@pytest.mark.parametrize("case", SPELT)
def test_a_number_is_read_however_it_is_spelt_and_the_reading_shown(read, case):
    table = read(SPELT[case])
    assert_is_the_penguins(table)
    assert re.search(r"Spellings read: .* as (3750|39\.1) in", said(table))


@pytest.mark.parametrize(("mark", "sep"), [(".", ";"), (".", "\t"), (",", ",")])
def test_thousands_or_decimals_are_not_guessed(read, mark, sep):
    content = grouped(mark).iloc[:, 4:].to_csv(index=False, sep=sep, float_format="%d")
    with pytest.raises(ValueError, match=rf"Line 2 .*'3\{mark}750'.*decimal="):
        read(content)
    assert read(content, decimal=mark).measurements.iat[0, 1] == 3.75
    assert read(content, decimal=".,".replace(mark, "")).measurements.iat[0, 1] == 3750


def test_three_decimals_in_a_file_of_commas_are_decimals(read):
    x = [[1.234, 5], [2.345, 7], [9.999, 6], [3.456, 9999], [4.567, 2]]
    X = read(pd.DataFrame(x, columns=["a", "b"]), na_values=[9999]).measurements
    assert_array_equal(X, np.where(np.equal(x, 9999), np.nan, x))


def test_a_list_of_answers_among_decimal_points_is_not_a_number(read):
    content = PENGUINS.assign(ticked=["1,2", "3", "2,3"] * 13)
    with pytest.raises(ValueError, match=r"'1,2' in 'ticked'"):
        read(content)
    assert read(content, categorical=["ticked"]).categories["ticked"].nunique() == 3


def test_a_word_that_fills_most_of_a_column_of_numbers_is_named(read):
    with pytest.raises(ValueError, match=r"'ND' in 'lead'.*na_values"):
        read(PENGUINS.assign(lead=["ND"] * 30 + list(range(9))))


def test_a_decimal_mark_that_the_file_contradicts_is_refused(read):
    with pytest.raises(ValueError, match=r"'39,1'.*decimal='\.'"):
        read(european(PENGUINS), decimal=".")


@pytest.mark.parametrize("mark", ["", " ", "NA", "n/a", "#N/A", "?", "null"])
def test_the_usual_marks_for_a_missing_value_need_no_argument(read, mark):
    X = read(CLEAN.replace("39.1", mark, 1)).measurements
    assert np.argwhere(X.isna()).tolist() == [[0, 0]]


@pytest.mark.parametrize("mark", ["-", "inf", "1e999", "not seen", "<5", "-999", "999"])
def test_a_private_mark_for_a_missing_value_is_named(read, mark):
    content = "Title\n" + CLEAN.replace("39.1", mark, 1)
    with pytest.raises(ValueError, match=rf"Line 3 \(row 0\) has '{mark}'.*na_values"):
        read(content)
    for na_values in [mark], {"bill_length_mm": mark}:
        X = read(content, na_values=na_values).measurements
        assert np.argwhere(X.isna()).tolist() == [[0, 0]]


def test_a_code_may_be_given_as_a_number_or_kept_as_a_value(read):
    content = european(PENGUINS.replace(39.1, -999.0))
    assert np.isnan(read(content, na_values=[-999]).measurements.iat[0, 0])
    assert read(content, keep=["bill_length_mm"]).measurements.iat[0, 0] == -999


def test_a_lesser_code_is_queried_and_an_ordinary_extreme_is_not(read):
    columns = {
        "a": [1, 2, 3, 4, 5, 9],
        "b": [-1, 50, 55, 60, 65],
        "c": [0, 110, 120, 130],
        "nine points": range(1, 10),
        "vote": [-1, 0, 1],
        "percent": [80, 85, 90, 99],
    }
    table = read(pd.DataFrame({name: np.resize(v, 39) for name, v in columns.items()}))
    assert "for na_values: 9 in a, -1 in b, 0 in c." in said(table)


def test_mixed_units_are_refused(read):
    content = with_masses("{} g".format).replace("3750.0 g", "3.75 kg")
    with pytest.raises(ValueError, match=r"'3\.75 kg'.*units differ.*leave_out"):
        read(content)
    assert read(content, leave_out=["body_mass_g"]).measurements.shape == (39, 3)


def test_a_line_that_lacks_a_number_is_named_but_a_note_may_be_left_off(read):
    content = CLEAN.replace("39.1,", "", 1)
    with pytest.raises(ValueError, match=r"Line 2 has too few.*\[0\].* to keep_rows"):
        read(content)
    assert np.isnan(read(content, keep_rows=[0]).measurements.iat[0, 3])
    assert_is_the_penguins(read(CLEAN.replace(HEADER, HEADER + ",note")))


def with_summaries(top, foot):
    """Rows of (label, statistic) above and below the penguins."""
    above, below = (
        [[label, "", *NUMBERS.agg(how).round(2)] for label, how in rows]
        for rows in (top, foot)
    )
    return pd.DataFrame([*above, *PENGUINS.to_numpy(), *below], columns=list(PENGUINS))


SUMMARIES = {
    "total and mean": ([], [("Total", "sum"), ("Mean", "mean")]),
    "total on top": ([("Total", "sum")], []),
    "both ends, unlabelled": ([("", "sum")], [("", "mean")]),
    "in another language": ([], [("合计", "sum"), ("平均", "mean")]),
    "a median": ([], [("Median (n=39)", "median")]),
    "a block": ([], [("Min", "min"), ("Max", "max"), ("Avg", "mean"), ("SD", "std")]),
}


@pytest.mark.parametrize("case", SUMMARIES)
def test_rows_computed_from_the_others_are_set_aside(read, case):
    top, foot = SUMMARIES[case]
    table = read(with_summaries(top, foot))
    assert_array_equal(table.measurements, NUMBERS)
    rows = [*range(len(top)), *range(39 + len(top), 39 + len(top + foot))]
    assert f"keep_rows overrules): {str(rows)[1:-1]}." in said(table)
    kept = read(with_summaries(top, foot), keep_rows=rows)
    assert len(kept.measurements) == 39 + len(rows)


@pytest.mark.parametrize(("label", "how"), [("{} Total", "sum"), ("Mean", "mean")])
def test_so_is_the_summary_of_each_group(read, label, how):
    lines = [HEADER + "\n"]
    for species, group in [*PENGUINS.groupby("species", sort=False), ("", PENGUINS)]:
        numbers = ",".join(map(str, group.iloc[:, 2:].agg(how).round(1)))
        lines += [group.to_csv(index=False, header=False)] if species else []
        lines += [f"{label.format(species)},,{numbers}\n"]
    assert_array_equal(read("".join(lines)).measurements, NUMBERS)


@pytest.mark.parametrize("foot", [[("Total", "max")], [("", "sum"), ("标准差", "std")]])
def test_a_summary_that_does_not_add_up_is_asked_about(read, foot):
    row = 38 + len(foot)
    with pytest.raises(
        ValueError, match=f"Line {row + 2}.*Add {row} to leave_out_rows"
    ):
        read(with_summaries([], foot))
    assert_is_the_penguins(read(with_summaries([], foot), leave_out_rows=[row]))
    with pytest.raises(ValueError, match="seems to be a summary"):
        read(european(with_summaries([], foot)))


@pytest.mark.parametrize("leave_out", [[], ["text"]])
@pytest.mark.parametrize(
    "text",
    [
        np.where(np.arange(240) % 5 == 4, "Total", "Partial"),
        [*[""] * 239, "see total"],
        [*(f"Person {i}" for i in range(238)), "Min", "Max"],
    ],
    ids=["operation", "note", "people"],
)
def test_a_word_alone_does_not_make_a_total(read, text, leave_out):
    X = read(patients().assign(text=text), leave_out=leave_out).measurements
    assert_array_equal(X, patients())


def test_nor_does_a_row_that_is_typical(read):
    answers = np.random.default_rng(0).integers(1, 6, (60, 20))
    answers[-1] = 3  # the rounded mean of every column
    table = pd.DataFrame(answers).add_prefix("q").assign(of=["Good", "Average"] * 30)
    assert len(read(table).measurements) == 60


RANDOM = np.random.default_rng(1)
LABELS = {
    "PatientID": np.arange(240) // 3,
    "Case #": np.arange(240) // 3,
    "chart": np.resize(RANDOM.choice(90_000, 239, replace=False) + 10_000, 240),
    "Proband": np.resize(np.arange(20_001, 20_240), 240),
    "area": np.resize(["03914", "10115"], 240),
    "day": 20240101 + np.arange(240) % 9,
    "seen": np.resize(["01.02.2024", "02.02.2024"], 240),
    "name": [f"P{i}" for i in range(240)],
    "Notes": np.resize(["fine", "2nd visit", "3", "late"], 240),
}


@pytest.mark.parametrize("name", LABELS)
def test_a_label_is_set_aside_unless_it_is_kept(read, name):
    table = read(content := patients().assign(**{name: LABELS[name]}))
    assert [*table.measurements, *table.categories] == ["weight", "height"]
    assert f"keep overrules): {name}." in said(table)
    kept = read(content, keep=[name])
    assert name in [*kept.measurements, *kept.categories]


def test_whole_numbers_that_could_be_either_are_modelled_and_queried(read):
    income = np.random.default_rng(0).normal(50_000, 9000, 240).round()
    table = read(patients().assign(income=income, age=np.arange(240) % 50 + 20))
    assert list(table.measurements) == ["weight", "height", "income", "age"]
    assert "Perhaps identifiers, for leave_out: income." in said(table)


def test_jottings_beside_the_table_are_not_a_measurement(read):
    beside = PENGUINS.assign(**{"": pd.Series([np.nan, 43.9, 5.46])})
    assert_is_the_penguins(read(beside))


def test_millions_are_not_dates(read):
    X = read("a;b\n1.234.567;1\n2.000.100;5\n9.876.543;2\n").measurements
    assert list(X["a"]) == [1234567, 2000100, 9876543]


def test_categories_share_the_rows_of_the_measurements():
    path = ls.datasets.load("penguins").path
    table, expected = ls.read_table(path, categorical=["year"]), pd.read_csv(path)
    assert list(table.categories) == ["species", "island", "sex", "year"]
    assert (table.categories.dtypes == "category").all()
    assert table.categories["sex"].isna().equals(expected["sex"].isna())
    assert list(table.categories["year"].cat.categories) == ["2007", "2008", "2009"]
    assert_array_equal(table.measurements, expected.iloc[:, 2:6])


def test_spellings_of_one_category_are_joined_but_not_genotypes(read):
    columns = {
        "sex": ["male", "female", "male", "Male", " female", "MALE."],
        "gene": ["AA", "Aa", "aa"],
        "region": ["EU", "NA", "None"],
    }
    content = patients().assign(**{n: np.resize(v, 240) for n, v in columns.items()})
    table = read(content)
    assert table.categories.nunique().tolist() == [2, 3, 2]
    assert "Respelt in sex (keep overrules): 'Male', 'MALE.'." in said(table)
    assert read(content, keep=[*columns]).categories.nunique().tolist() == [4, 3, 3]


def test_whatever_else_is_set_aside_is_named(read):
    content = PENGUINS.assign(year=["2008", "2008.0", "2008"] * 13, spare="")
    table = read(content.to_csv(index=False).replace("\n", "\n,,,,,,2008,\n", 1))
    assert list(table.measurements.index) == list(range(40))
    for words in "(constant): year.", "(empty): spare.", "every value missing: 0.":
        assert words in said(table)
    with pytest.raises(ValueError, match=r"island\. Nothing is left"):
        read(PENGUINS.iloc[:, :2], leave_out=["species", "island"])


@pytest.mark.parametrize("name", ["ability_cov", "harman74_cor"])
def test_a_published_matrix_is_not_taken_for_rows(read, name):
    S = pd.read_csv(ls.datasets.load(name).path)
    for content in S, S.where(np.tri(len(S), dtype=bool)):
        with pytest.raises(ValueError, match="fit_factor_analysis_cov"):
            read(content)


@pytest.mark.parametrize(
    "options",
    [
        {"leave_out": "island"},
        {"keep": ["mass"]},
        {"keep_rows": [39]},
        {"decimal": ";"},
        {"header": 99},
    ],
)
def test_an_argument_that_cannot_be_met_is_refused(read, options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    "content",
    ["count\n1\n0\nNA\nNA\n5\n7\n", "id,count\n1,1\n2,0\n3,\n4,\n5,5\n6,7\n"],
)
def test_a_row_of_missing_values_keeps_its_place(read, content):
    counts = read(content).measurements["count"]
    np.testing.assert_array_equal(counts, [1, 0, np.nan, np.nan, 5, 7])


def test_a_heading_among_the_rows_is_no_observation(read):
    lines = "name,a,b", "Site 1,,", "s1,1.5,2", "s2,,", "s3,2.5,7", "Site 2,,", "s4,4,3"
    table = read("\n".join(lines))
    assert [*table.measurements.index] == [1, 2, 3, 5]
    assert "(nothing to model): 0, 4." in said(table)


def test_a_last_date_without_a_value_is_no_note(read):
    lines = [f"2020-01-0{day},{value}" for day, value in enumerate([3, 1, 4, ""], 1)]
    table = read("\n".join(["date,rain", *lines, "Read at 9,"]))
    np.testing.assert_array_equal(table.measurements["rain"], [3, 1, 4, np.nan])
