"""Examples run when copied alone, and the theorems that docstrings name exist."""

import ast
import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import lectures_src as ls

PACKAGE = Path(ls.__file__).parent


def docstrings(paths):
    for path in sorted(paths):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                name = f"{path.stem}.{getattr(node, 'name', '')}"
                yield name, ast.get_docstring(node) or ""


EXAMPLES = {
    name: text for name, text in docstrings(PACKAGE.rglob("*.py")) if ">>>" in text
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_with_nothing_defined(name):
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    with plt.rc_context():
        assert not runner.run(example).failed
    plt.close("all")


def test_every_label_is_that_of_a_result_in_the_book():
    book = "".join(
        p.read_text(encoding="utf-8") for p in PACKAGE.parent.glob("book/*.ipynb")
    )
    read = [*PACKAGE.glob("em/*.py"), *PACKAGE.glob("steps/*.py")]
    named = re.findall(
        r"\(``([a-z-]+)``\)", " ".join(text for _, text in docstrings(read))
    )
    assert {"mixture-em", "missing-data-em", "fa-em", "mfa-em"} <= set(named)
    assert set(named) <= set(re.findall(r":label: ([\w-]+)", book))
