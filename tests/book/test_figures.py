"""The drawings use only public names, and a notebook's copy of them stands alone."""

import builtins
import importlib
import inspect
import sys

import pytest

from book._ext.edition.drawings import FIGURES, copy_of
from tests.book.public import private_uses

MODULES = sorted(path.stem for path in FIGURES.glob("[!_]*.py"))


@pytest.mark.parametrize(
    "source",
    [
        "from lectures_src import em",
        "from lectures_src.steps.mixture import responsibilities",
        "import lectures_src.em",
        "model._columns",
    ],
)
def test_a_private_name_is_noticed(source):
    assert list(private_uses(source))


@pytest.mark.parametrize("module", MODULES)
def test_drawings_use_only_public_names(module):
    assert list(private_uses((FIGURES / f"{module}.py").read_text("utf-8"))) == []


def functions(namespace):
    return {
        name for name, value in vars(namespace).items() if inspect.isfunction(value)
    }


@pytest.mark.parametrize("module", MODULES)
def test_a_copy_needs_no_book_and_adds_only_draw(module, monkeypatch):
    original = importlib.import_module(f"book.figures.{module}")
    for name in list(sys.modules):
        if name.split(".")[0] in ("book", "figures"):
            monkeypatch.setitem(sys.modules, name, None)
    lesson = {}
    exec(copy_of(module), lesson)
    assert lesson.keys() == {"__builtins__", "draw"}
    assert functions(lesson["draw"]) == functions(original)


def test_names_of_the_lesson_and_of_each_module_stay_apart(tmp_path):
    sources = {
        "axes": "SIZE = 1\ndef size():\n    return max(SIZE, 0)\n",
        "dots": "from .axes import size\nSIZE = 2\n",
        "page": "from . import dots\nfrom .axes import (\n    size as inner,\n)\n"
        "SIZE = 3\nmax = None\n"
        "def sizes():\n    return inner(), dots.size(), dots.SIZE, abs(SIZE)\n",
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    names = ["SIZE", "size", "inner", "dots", "SimpleNamespace", *dir(builtins)]
    theirs = dict.fromkeys(names, "the reader's")
    lesson = dict(theirs)
    for _ in range(2):  # the cell may be run again
        exec(copy_of("page", tmp_path), lesson)
        assert lesson["draw"].sizes() == (1, 1, 2, 3)
    assert theirs.items() <= lesson.items()
