"""Keep links to a section working after its heading has changed."""

import tomllib
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

ANCHORS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def add_anchors(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for section in doctree.findall(nodes.section):
        section["ids"] += [old for i in section["ids"] for old in ANCHORS.get(i, [])]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", add_anchors)
    return {"parallel_read_safe": True}
