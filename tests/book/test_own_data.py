"""Chapter 13's own cells, run on other people's files."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lectures_src as ls
from lectures_src import datasets

CHAPTER = Path(__file__).parents[2] / "book" / "13-your-own-data.ipynb"
CELLS = [cell for cell in nbformat.read(CHAPTER, 4).cells if cell.cell_type == "code"]
TEMPLATE = [cell for cell in CELLS if "template" in cell.metadata.get("tags", [])]
UNPINNED = [cell for cell in CELLS if "pins" not in cell.metadata.get("tags", [])]
PENGUINS = pd.read_csv(datasets.load("penguins").path).iloc[::9, :6]
CLEAN = PENGUINS.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)
QUICK = {"MOST_FACTORS": 3, "MOST_COMPONENTS": 2, "N_STARTS": 2}


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context():
        yield


@pytest.fixture
def save(tmp_path):
    def save(content):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / "données (copy 2).csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def run(path, options=(), until=None, cells=TEMPLATE, **settings):
    """Edit the path as a reader would, and run until the named variable exists."""
    settings["PATH"] = str(path)

    class Edited(dict):
        """Wherever and however a cell assigns a setting, it gets the reader's value."""

        def __setitem__(self, name, value):
            value = value | dict(options) if name == "READ" else value
            super().__setitem__(name, settings.get(name, value))

    names = Edited()
    for cell in cells:
        exec(cell.source, names)
        if until in names:
            break
    assert settings.keys() <= names.keys(), "The chapter has no such setting."
    return names


def first_bill(value):
    return CLEAN.replace("39.1", value, 1)


def european(table):
    return table.to_csv(index=False, sep=";", decimal=",")


def with_masses(form):
    return PENGUINS.assign(body_mass_g=PENGUINS["body_mass_g"].map(form))


SEMICOLONS = {"sep": ";", "decimal": ","}
TOTALS = "Total,," + ",".join(f"{total:.1f}" for total in PENGUINS.iloc[:, 2:].sum())

# The file, what the message must say, and the options that then read it.
MISREAD = {
    "semicolons": (CLEAN.replace(",", ";"), "\"sep\".*';'", {"sep": ";"}),
    "tabs": (CLEAN.replace(",", "\t"), '"sep"', {"sep": "\t"}),
    "european": (european(PENGUINS), '"sep"', SEMICOLONS),
    "title": ("Penguins\n\n" + CLEAN, '"skiprows"', {"skiprows": 2}),
    "padded title": ("Penguins,,,,,\n,,,,,\n" + CLEAN, '"skiprows"', {"skiprows": 2}),
    "export details": ("Penguins\nBy: me\n" + CLEAN, '"skiprows"', {"skiprows": 2}),
    "units": (f"{HEADER}\n,,mm,mm,mm,g\n{BODY}", r"'mm'.*\[1\]", {"skiprows": [1]}),
    "no header": (BODY, '"header": None', {"header": None}),
    "totals": (CLEAN + TOTALS, '"nrows": 39', {"nrows": 39}),
    "spare separator": (
        HEADER + "\n" + BODY.replace("\n", ",\n"),
        '"index_col": False',
        {"index_col": False},
    ),
    "row names": (PENGUINS.to_csv()[1:], '"index_col": 0', {"index_col": 0}),
    "thousands": (with_masses("{:,.0f}".format), '"thousands"', {"thousands": ","}),
    "no-break spaces": (
        with_masses(lambda mass: f"{mass:,.0f}".replace(",", "\xa0")),
        '"thousands".*"engine": "python"',
        {"thousands": "\xa0", "engine": "python"},
    ),
    "windows encoding": (
        CLEAN.replace("Adelie", "Adélie").encode("cp1252"),
        '"encoding"',
        {"encoding": "cp1252"},
    ),
}


@pytest.mark.parametrize("case", MISREAD)
def test_a_misread_file_names_the_option_that_reads_it(save, case):
    content, message, options = MISREAD[case]
    with pytest.raises(ValueError, match=message):
        run(save(content), until="X")
    assert_array_equal(run(save(content), options, "X")["X"], PENGUINS.iloc[:, 2:])


def test_decimal_commas_are_not_set_aside_as_text(save):
    with pytest.raises(ValueError, match=r"'bill_length_mm'.*'39,1'.*\"decimal\""):
        run(save(european(PENGUINS)), {"sep": ";"}, "X")


def test_points_that_may_group_thousands_are_reported_or_refused(save):
    path = save(european(with_masses(lambda mass: f"{mass / 1000:.3f}")))
    with pytest.raises(ValueError, match=r"'3\.750'.*\"thousands\""):
        run(path, SEMICOLONS, "X")
    X = run(path, SEMICOLONS | {"thousands": "."}, "X")["X"]
    assert_array_equal(X, PENGUINS.iloc[:, 2:])
    leave_out = list(PENGUINS.columns[2:5])  # the commas that gave it away
    report = run(path, {"sep": ";"}, LEAVE_OUT=leave_out, **QUICK)["report"]
    assert any('"thousands"' in line for line in report)


@pytest.mark.parametrize("mark", ["?", "-", "#DIV/0!", "inf", "not seen"])
def test_a_private_mark_for_a_missing_value_is_named(save, mark):
    path = save(first_bill(mark))
    with pytest.raises(ValueError, match=f"(?=.*row 0).*{re.escape(mark)}.*na_values"):
        run(path, until="X")
    X = run(path, {"na_values": [mark]}, "X")["X"]
    assert np.argwhere(X.isna()).tolist() == [[0, 0]]


@pytest.mark.parametrize("mark", ["", " ", "NA", "n/a", "#N/A"])
def test_the_usual_marks_for_a_missing_value_need_no_option(save, mark):
    X = run(save(first_bill(mark)), until="X")["X"]
    assert np.argwhere(X.isna()).tolist() == [[0, 0]]


@pytest.mark.parametrize("form", ["{} g", "${}", "<{}"])
def test_numbers_with_signs_or_units_stop_the_run(save, form):
    path = save(with_masses(form.format))
    with pytest.raises(ValueError, match=r"'body_mass_g'.*LEAVE_OUT"):
        run(path, until="X")
    assert run(path, until="X", LEAVE_OUT=["body_mass_g"])["d"] == 3


def test_whatever_is_set_aside_is_named_and_stays_in_the_results(save, capsys):
    table = PENGUINS.reset_index(drop=True).assign(
        serial=range(39),
        Bird_ID=np.random.default_rng(0).permutation(39) * 7,
        seen=pd.date_range("2008-01-01", periods=39),
        season=2008,
        notes=np.nan,
    )
    text = table.to_csv(index=False) + "," * 10 + "\n"
    names = run(save("\ufeff" + text.replace("\n", "\r\n")), **QUICK)
    assert_array_equal(names["X"], PENGUINS.iloc[:, 2:])
    said = " ".join(names["report"])
    for name in ["species", "island", *table.columns[6:], "(no measurement): 39."]:
        assert name in said
    assert "serial" in capsys.readouterr().out.split("Modelling")[0]
    assert names["results"].iloc[:, :11].equals(names["table"])
    assert names["results"]["factor 1"].isna().tolist() == [False] * 39 + [True]
    assert "serial" in run(save(text), until="X", KEEP=["serial"])["X"]


@pytest.mark.parametrize("name", ["ability_cov", "harman74_cor"])
def test_a_published_matrix_is_not_taken_for_rows(save, name):
    path = datasets.load(name).path
    S = pd.read_csv(path)
    for file in path, save(S.where(np.tri(len(S), dtype=bool))):
        with pytest.raises(ValueError, match="fit_factor_analysis_cov"):
            run(file)


def test_a_missing_file_names_the_folder_that_was_searched():
    with pytest.raises(FileNotFoundError, match=re.escape(str(Path.cwd()))):
        run("no such file.csv")


def test_settings_that_cannot_be_met_are_refused(save):
    with pytest.raises(ValueError, match="square brackets"):
        run(save(CLEAN), LEAVE_OUT="island")
    with pytest.raises(ValueError, match="'mass'"):
        run(save(CLEAN), LEAVE_OUT=["mass"])
    with pytest.raises(ValueError, match="at most 1"):
        run(save(CLEAN), N_FACTORS=2)
    with pytest.raises(ValueError, match="0 rows"):
        run(save(HEADER))
    with pytest.raises(ValueError, match=r"species, island\. Nothing is left"):
        run(save(PENGUINS.iloc[:, :2]))


def test_two_columns_give_groups_and_no_factors():
    names = run(datasets.load("faithful").path, **QUICK)
    assert names["chosen"] == "mixture, K = 2" and names["drawn"] is None
    assert names["fits"][names["chosen"]].log_likelihood == pytest.approx(-1130.264)


def test_a_class_code_is_reported():
    names = run(datasets.load("wine").path, **QUICK)
    assert any("continuous: cultivar." in line for line in names["report"])


def test_school_tests_give_their_three_factors():
    path = datasets.load("holzinger_swineford").path
    leave_out = ["sex", "ageyr", "agemo", "grade"]
    names = run(path, LEAVE_OUT=leave_out, **QUICK | {"MOST_FACTORS": 4})
    assert list(names["X"]) == [f"x{j}" for j in range(1, 10)]
    assert names["chosen"] == names["drawn"] == "factor analysis, k = 3"


def test_missing_values_are_filled_and_a_disguised_one_is_reported(save):
    air = pd.read_csv(datasets.load("airquality").path)
    air.loc[7, "Wind"] = -999
    names = run(save(air), **QUICK)
    assert names["filled"].where(air.notna()).equals(air.astype(float))
    assert (names["deviations"] > 0).equals(air.isna())
    assert any("Wind = -999 (row 7)" in line for line in names["report"])


def test_error_bars_are_the_deviations_of_the_conditional_distribution(save):
    fill = run(datasets.load("faithful").path, until="fill", **QUICK)["fill"]
    S = [[1, 0.5], [0.5, 1]]
    model = ls.GaussianMixture([0.5, 0.5], [[0, 0], [2, 4]], [S, S])
    filled, deviations = fill(model, pd.DataFrame([[1, np.nan]]))
    assert_allclose(filled, [[1, 2]])
    assert_allclose(deviations**2, [[0, 0.75 + 1.5**2]])  # within, and between


RNG = np.random.default_rng(0)
AWKWARD = {
    "one column": (PENGUINS[["body_mass_g"]], "No scree plot"),
    "wide": (pd.DataFrame(RNG.normal(size=(8, 30))).add_prefix("$x_"), "Only 8 rows"),
    "no complete row": (
        PENGUINS.iloc[:, 2:].mask(np.eye(4, dtype=bool)[np.arange(39) % 4]),
        "More than a fifth missing",
    ),
    "a total beside its parts": (
        PENGUINS.assign(bill=PENGUINS["bill_length_mm"] + PENGUINS["bill_depth_mm"]),
        "Collinear",
    ),
    "constant pixels": (
        pd.read_csv(datasets.load("digits").path).iloc[:200, :12],
        "(constant): pixel_0_0",
    ),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_table_runs_to_the_end_and_is_told_why(save, capsys, case):
    table, words = AWKWARD[case]
    names = run(save(table), **QUICK)
    assert words in capsys.readouterr().out
    assert np.isfinite(names["filled"]).all(axis=None)


def test_the_rest_of_the_chapter_does_not_depend_on_the_file():
    names = run(datasets.load("penguins").path, cells=UNPINNED, **QUICK)
    assert names["X"].shape == (344, 5) and names["items"].shape == (2800, 25)
