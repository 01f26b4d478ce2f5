"""Programs and notebooks written against a release still run."""

import inspect
import json
import re
from operator import attrgetter

import pytest

import lectures_src as ls
import lectures_src.plots
from tests.compat.programs import KEPT, QUICK_NOTEBOOKS, run

SIGNATURES = json.loads((KEPT / "signatures.json").read_text())
PROGRAM = KEPT / "program.txt"


def test_the_program_prints_what_it_did(capsys):
    run(PROGRAM)
    expected = (KEPT / "program-output.txt").read_text(encoding="utf-8")
    assert capsys.readouterr().out.splitlines() == expected.splitlines()


def test_the_program_uses_every_name_and_keyword():
    words = set(re.findall(r"\w+", PROGRAM.read_text(encoding="utf-8")))
    for name, parameters in SIGNATURES.items():
        named = {p[0] for p in parameters or () if not p[1].startswith("VAR")}
        assert {name.split(".")[-1], *named} <= words


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_names_places_and_defaults(name):
    thing = attrgetter(name)(ls)
    if SIGNATURES[name] is None:
        return
    now = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(thing).parameters.values()
    ]
    positional = [p for p in SIGNATURES[name] if p[1].startswith("POSITIONAL")]
    assert now[: len(positional)] == positional
    assert all(p in now for p in SIGNATURES[name])
    assert all(p[2] is not None for p in now if p not in SIGNATURES[name])


@pytest.mark.parametrize("name", QUICK_NOTEBOOKS)
def test_a_downloaded_notebook_passes_its_own_checks(name):
    """The slow ones run with the installation tests."""
    run(KEPT / "notebooks" / name)
