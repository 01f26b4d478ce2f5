"""Run a notebook as a reader who changes its settings, then reruns cells at will."""

import ast
import io
import tomllib
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
from IPython.display import display

from tests.book.guards import code_cells, tags
from tools.notebooks import kind

FOLDER = Path(__file__).with_name("experiments")
COUNTS = "SEED", "K", "N_FACTORS"


def chosen(stem):
    """Each experiment maps some settings to Python expressions for their values."""
    return tomllib.loads((FOLDER / f"{stem}.toml").read_text("utf-8"))["experiment"]


def one_higher(notebook):
    return {
        name: f"{ast.unparse(line.value)} + 1"
        for cell in code_cells(notebook)
        if "settings" in tags(cell)
        for name, line in assignments(ast.parse(cell.source))
        if name in COUNTS
    }


def assignments(tree):
    for line in tree.body:
        if isinstance(line, ast.Assign):
            yield ast.unparse(line.targets[0]), line


def run_cell(tree, names):
    printed = io.StringIO()
    with redirect_stdout(printed):
        exec(compile(tree, "<cell>", "exec"), names)
    return printed.getvalue()


def experiment(notebook, changes, rerun=True):
    """Run all with the changes, then the lessons backwards: they must say the same."""
    cells = [cell for cell in code_cells(notebook) if kind(cell) != "pin"]
    trees, unused = [ast.parse(cell.source) for cell in cells], dict(changes)
    for cell, tree in zip(cells, trees, strict=True):
        for name, line in assignments(tree):
            if "settings" in tags(cell) and name in unused:
                line.value = ast.parse(unused.pop(name), mode="eval").body
    assert not unused, f"there is no setting {', '.join(unused)}"

    names = {"__name__": "__main__", "display": display}
    with (
        plt.rc_context(),
        patch.object(plt, "show", lambda: plt.close("all")),
        patch("lectures_src.plots._stepper._save", lambda *a, **k: b""),  # it is slow
        warnings.catch_warnings(),
    ):
        # The package may warn about a fit, but no arithmetic may go wrong.
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        first = []
        try:
            for cell, tree in zip(cells, trees, strict=True):
                first.append((cell, tree, run_cell(tree, names)))
            for cell, tree, printed in reversed(first):
                if rerun and kind(cell) == "lesson":
                    again = run_cell(tree, names)
                    assert again == printed, f"printed\n{printed}and then\n{again}"
        except Exception as error:
            error.add_note(f"With {changes}, in the cell\n{cell.source}")
            raise
