"""Give an appendix's numbers its letter, so that a chapter's "Lemma B.3" says where."""

from typing import Any

from sphinx.application import Sphinx

LETTERS = {"book/refresher": "A", "book/identities": "B"}


def add_letter(app: Sphinx, env: Any) -> list[str]:
    for page, letter in LETTERS.items():
        for numbers in env.toc_fignumbers.get(page, {}).values():
            numbers.update({label: (letter, n[-1]) for label, n in numbers.items()})
    return []


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-get-updated", add_letter, priority=900)  # after Sphinx's numbering
    return {"parallel_read_safe": True}
