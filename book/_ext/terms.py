"""Link each glossary term where a page first uses it."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode

from book._ext.edition import notebook_of
from book._ext.folds import fold
from book._ext.quiz import is_quiz

GLOSSARY = "book/glossary"
_NOT_PROSE = nodes.reference, nodes.literal, nodes.math, nodes.strong, fold


def collect(app: Sphinx, doctree: nodes.document) -> None:
    """Keep each spelling's entry: its anchor, and the section that explains it."""
    if app.env.docname != GLOSSARY:
        return
    entries = app.env.metadata[GLOSSARY]["entries"] = {}
    for item in doctree.findall(nodes.definition_list_item):
        *spellings, definition = item.children
        *_, source = definition.findall(addnodes.pending_xref)
        for spelling in spellings:
            entries[spelling.astext()] = spellings[0]["ids"][0], source["reftarget"]


def entries(app: Sphinx) -> dict[str, tuple[str, str]]:
    return dict(app.env.metadata[GLOSSARY].get("entries", {}))


def pattern(spelling: str) -> str:
    """A term may be plural or begin a sentence, and its apostrophe may be curly."""
    stem, ending = re.fullmatch(r"(.*?)(y|um|is|)", spelling).groups()  # type: ignore[union-attr]
    plural = {"y": "ies", "um": "a", "is": "es", "": "s"}[ending]
    rest = re.sub("['’]", "['’]", re.escape(stem[1:]))
    return f"[{stem[0]}{stem[0].upper()}]{rest}(?:{plural}|{ending})"


def prose(node: nodes.Node, in_paragraph: bool = False) -> Iterator[nodes.Text]:
    """The running text that is in view when the page opens."""
    if isinstance(node, nodes.Text):
        if in_paragraph:
            yield node
    elif not isinstance(node, _NOT_PROSE) and not is_quiz(node):
        for child in list(node.children):
            yield from prose(child, in_paragraph or isinstance(node, nodes.paragraph))


class LinkTerms(SphinxPostTransform):
    formats = ("html",)
    default_priority = 700  # after the folds

    def run(self, **kwargs: Any) -> None:
        known, page = entries(self.app), self.env.docname
        if not known or not (notebook_of(page) or page == self.config.root_doc):
            return
        spellings = sorted(known, key=len, reverse=True)
        either = "|".join(f"({pattern(spelling)})" for spelling in spellings)
        term = re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")
        linked = set()
        for text in prose(self.document):
            parts: list[nodes.Node] = []
            done = 0
            for found in term.finditer(text):
                anchor, _ = known[spellings[(found.lastindex or 0) - 1]]
                if anchor not in linked:
                    linked.add(anchor)
                    link = make_refnode(
                        self.app.builder, page, GLOSSARY, anchor, nodes.Text(found[0])
                    )
                    link["classes"].append("term")
                    parts += [nodes.Text(text[done : found.start()]), link]
                    done = found.end()
            if parts:
                text.parent.replace(text, [*parts, nodes.Text(text[done:])])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", collect)
    app.add_post_transform(LinkTerms)
    return {"parallel_read_safe": True}
