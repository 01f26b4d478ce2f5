"""The directive {route}: a table of sections to read, with their words counted.

A line is a section's label, or two joined by "..", then " % " and what it shows. A
chapter's name stands for its opening. The count is of the prose that a first reader
sees: no formulas, code, optional sections or anything else that is folded.
"""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective, SphinxRole

from book._ext.folds import fold, is_optional

_UNCOUNTED = nodes.math, nodes.math_block, nodes.literal_block, fold


class word_count(nodes.Inline, nodes.Element):
    pass


def count(node: nodes.Node) -> int:
    if isinstance(node, nodes.Text):
        return sum(any(map(str.isalnum, word)) for word in node.split())
    assert isinstance(node, nodes.Element)
    if isinstance(node, _UNCOUNTED) or is_optional(node):
        return 0
    if {"proof", "dropdown"} <= set(node["classes"]):
        return count(node[0])
    if caption := "cell" in node["classes"] and node.next_node(nodes.caption):
        return count(caption)
    return 0 if "cell" in node["classes"] else sum(map(count, node.children))


def count_sections(app: Sphinx, doctree: nodes.document) -> None:
    name, page = app.env.docname, doctree.next_node(nodes.section)
    sections = [part for part in page.children if isinstance(part, nodes.section)]
    opening = count(page) - sum(map(count, sections))
    app.env.metadata[name]["words"] = [
        ([name.removeprefix("book/")], opening),
        *((section["ids"], count(section)) for section in sections),
    ]


class Words(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        return [word_count(spans=self.text.split())], []


class Route(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        lines = [line.split(" % ") for line in self.content if line.strip()]
        rows = [
            "| Chapter | Sections | Words | To see |",
            "|---|---|--:|---|",
            *(f"| {self.links(s)} | {{words}}`{s}` | {shows} |" for s, shows in lines),
            f"| | In all | {{words}}`{' '.join(span for span, _ in lines)}` | |",
        ]
        return self.parse_text_to_nodes("\n".join(rows))

    def links(self, span: str) -> str:
        ends = [
            f"{{ref}}`{end}`" if end.startswith("sec-") else f"[The start]({end}.ipynb)"
            for end in span.split("..")
        ]
        return f"{int(span.removeprefix('sec-')[:2])} | {' to '.join(ends)}"


class FillInCounts(SphinxPostTransform):
    default_priority = 400

    def run(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(word_count)):
            total = sum(round(self.words(span), -1) for span in node["spans"])
            node.replace_self(nodes.Text(f"{total:,}"))

    def words(self, span: str) -> int:
        sections = [
            section
            for name in sorted(self.env.found_docs)
            for section in self.env.metadata[name]["words"]
        ]
        place = {name: i for i, (names, _) in enumerate(sections) for name in names}
        ends = [place[end] for end in span.split("..")]
        return sum(words for _, words in sections[ends[0] : ends[-1] + 1])


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_role("words", Words())
    app.add_directive("route", Route)
    app.connect("doctree-read", count_sections)
    app.add_post_transform(FillInCounts)
    return {"parallel_read_safe": True}
