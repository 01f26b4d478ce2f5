"""Each folder imports only from those above it, and a usual fit needs NumPy alone."""

import ast
import subprocess
import sys
import traceback
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import lectures_src as ls
from tests.package.support import caught, two_clusters

PACKAGE = Path(ls.__file__).parent
LAYERS = [
    "checks",
    "datasets",
    "files",
    "base",
    "em",
    "steps",
    "data",
    "emissions",
    "latent",
    "diagnostics",
    "_migration",
    "models",
    "fit",
    "inference",
    "projections",
    "",  # lectures_src itself
    "plots",
    "sklearn",
]
STANDALONE = ["checks", "datasets", "files"]
WITHOUT_OTHER_LIBRARIES = """
import sys
for name in "scipy", "matplotlib", "pandas", "sklearn", "tqdm":
    sys.modules[name] = None
import numpy as np
import lectures_src as ls
X = ls.datasets.load("airquality")
quick = dict(n_starts=1, progress=True)
for fit in (
    ls.fit_gaussian(X, **quick),
    ls.fit_mixture(X, 2, **quick),
    ls.fit_ppca(X, 1, **quick),
    ls.fit_factor_analysis(X, 1, **quick),
    ls.fit_factor_mixture(X, 2, 1, **quick),
):
    ls.fit_em([fit.model] * 2, X, True).model.impute(X)
counts = np.random.default_rng(0).poisson([[1, 2, 1]] * 30 + [[6, 9, 4]] * 30)
for families in "categorical", "poisson", {0: "poisson", 1: "categorical"}:
    for fit in ls.fit_mixture, ls.fit_hmm:
        found = fit(counts, 2, families=families, **quick)
        found.model.impute(found.model.sample(5)), str(found.summary())
ls.fit_latent_classes(counts > 2, 2, **quick)
ls.fit_hmm(X, 2, **quick).model.viterbi(X)
table = ls.datasets.load("ability_cov")
ls.fit_factor_analysis_cov(table, table.n, 2, **quick).model.promax()
ls.pca(np.nan_to_num(X), 2, "iterative")
"""


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imports(path):
    """The package's modules that a file imports, even inside a function."""
    folder = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), folder)
            names = (f"{base}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else base for name in names}
    return found & MODULES.keys()


def layer(module):
    return f"{module}.".split(".")[1]


@pytest.mark.parametrize("module", sorted(MODULES))
def test_a_module_imports_only_from_above(module):
    own = layer(module)
    allowed = [own] if own in STANDALONE else LAYERS[: LAYERS.index(own) + 1]
    if own in ("em", "steps"):  # the loop knows no model, and the equations no loop
        allowed = ["base", own]
    assert [
        name for name in imports(MODULES[module]) if layer(name) not in allowed
    ] == []


def test_there_is_no_cycle_within_a_folder_either():
    graph = {module: imports(path) for module, path in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_every_fit_needs_numpy_alone():
    command = [sys.executable, "-c", WITHOUT_OTHER_LIBRARIES]
    done = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("families", ["gaussian", "categorical"])
def test_a_reader_follows_a_fit_to_its_m_step_through_seven_files(families):
    stacks = []

    def note(frame, event, argument):
        is_m_step = event == "call" and frame.f_code.co_name == "m_step"
        if is_m_step and Path(frame.f_code.co_filename).parent == PACKAGE / "steps":
            files = {f.f_code.co_filename for f, _ in traceback.walk_stack(frame)}
            stacks.append({f for f in files if Path(f).is_relative_to(PACKAGE)})

    X, before = two_clusters(n=40).round(), sys.getprofile()
    sys.setprofile(note)
    try:
        caught(ls.fit_mixture, X, 2, families=families, n_starts=2, max_iter=30)
    finally:
        sys.setprofile(before)
    assert len(deepest := max(stacks, key=len)) <= 7, deepest
