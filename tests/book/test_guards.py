"""Each guard, and nbval as the project configures it, fails when it should."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book import guards
from tools import notebooks

ROOT = Path(__file__).parents[2]
PROSE = """\
```{prf:lemma} Halves
:label: halves
Two halves make a whole.
```
```{prf:proof}
Add them.
```
```{exercise} Thirds
:label: thirds
```
```{solution} thirds
:class: dropdown
```"""
IMPORTS = """\
import matplotlib.pyplot as plt
from lectures_src import plots
from lectures_src.checks import Check
half = 0.5"""
CHECKING = """\
check = Check("Halves", look_at="half")
check.close("the sum", half + half, 1)
check.report(f"an eighth is {half**3}")"""
DRAWING = """\
plt.plot([0, 1])
plt.show()
plots.stepper(lambda fig, i: None, ["a"], alt="Blank.")"""
TEXT, FIRST, CHECK, FIGURE, PIN = range(5)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    about = {"figure": {"caption": "A line."}, "image": {"alt": "It rises."}}
    cells = [
        new_markdown_cell(PROSE),
        new_code_cell(IMPORTS, metadata={"tags": ["imports"]}),
        new_code_cell(CHECKING, metadata={"tags": ["checks-halves"]}),
        new_code_cell(DRAWING, metadata={"mystnb": about}),
        new_code_cell("assert half == 0.5", metadata={"tags": ["pins"]}),
    ]
    path = tmp_path_factory.mktemp("sound") / "sound.ipynb"
    nbformat.write(new_notebook(cells=cells), path)
    notebooks.refresh(path)
    return path


def rewrite(index, old, new):
    return lambda c: c[index].update(source=c[index].source.replace(old, new))


DAMAGE = [
    ("not executed", lambda c: c[CHECK].update(execution_count=None)),
    ("not executed", lambda c: c[FIGURE].update(execution_count=9)),
    ("stores an image", lambda c: c[FIGURE].outputs[0].data.update({"image/png": ""})),
    ("stores an image", lambda c: c[TEXT].update(attachments={"a.png": {}})),
    ("warning", lambda c: c[FIRST].outputs.append(new_output("stream", name="stderr"))),
    ("excused", lambda c: c[CHECK].metadata.tags.append("nbval-ignore-output")),
    ("excused", rewrite(FIGURE, "plt.plot", "# NBVAL_SKIP\nplt.plot")),
    ("tagged imports", lambda c: c[FIRST].metadata.tags.clear()),
    ("imports myst_nb", rewrite(FIRST, "half", "from myst_nb import glue\nhalf")),
    ("no label", rewrite(TEXT, ":label: halves\n", "")),
    ("no proof", rewrite(TEXT, "{prf:proof}", "{note}")),
    ("no cell tagged", lambda c: c[CHECK].metadata.tags.clear()),
    ("must assert", rewrite(PIN, "assert", "# assert")),
    ("show nothing", lambda c: c[PIN].outputs.append(new_output("stream", text="1"))),
    ("has an assertion", lambda c: c[PIN].metadata.tags.clear()),
    ("has an assertion", rewrite(CHECK, "check.close", "assert half\ncheck.close")),
    ("set in 2 of them", rewrite(FIGURE, "plt.show()", "half = 2")),
    ("hidden", lambda c: c[CHECK].metadata.tags.append("hide-input")),
    ("one-line report", lambda c: c[CHECK].outputs.clear()),
    ("alt text", lambda c: c[FIGURE].metadata.mystnb.pop("image")),
    ("no folded solution", rewrite(TEXT, "{solution} thirds", "{solution} other")),
    ("no folded solution", rewrite(TEXT, ":class: dropdown\n", "")),
]


@pytest.mark.parametrize(("words", "damage"), DAMAGE, ids=[d[0] for d in DAMAGE])
def test_one_fault_gives_one_complaint(sound, words, damage):
    notebook = nbformat.read(sound, as_version=4)
    assert guards.faults(notebook) == []
    damage(notebook.cells)
    (fault,) = guards.faults(notebook)
    assert words in fault


def test_page_missing_from_the_contents_is_named(tmp_path):
    shutil.copy(ROOT / "_toc.yml", tmp_path)
    (tmp_path / "book").mkdir()
    for name in "06-pca.ipynb", "14-stray.ipynb":
        (tmp_path / "book" / name).touch()
    assert guards.pages_outside_contents(tmp_path) == ["14-stray.ipynb"]


def test_plain_pytest_fails_on_one_changed_digit_and_nothing_else(sound, tmp_path):
    (tmp_path / "book").mkdir()
    for name in "pyproject.toml", "book/conftest.py":
        shutil.copy(ROOT / name, tmp_path / name)
    changed = sound.read_text(encoding="utf-8").replace("0.125", "0.126")
    (tmp_path / "book/changed.ipynb").write_text(changed, encoding="utf-8")
    command = [sys.executable, "-m", "pytest"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert "1 failed, 3 passed" in run.stdout
    assert "0.126" in run.stdout


def test_executing_again_changes_no_byte(sound, tmp_path):
    again = Path(shutil.copy(sound, tmp_path))
    notebooks.refresh(again)
    assert again.read_bytes() == sound.read_bytes()


def test_failing_notebook_is_left_as_it_was(tmp_path):
    path = tmp_path / "failing.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("assert 1 == 2")]), path)
    before = path.read_bytes()
    with pytest.raises(CellExecutionError, match="AssertionError"):
        notebooks.refresh(path)
    assert path.read_bytes() == before
