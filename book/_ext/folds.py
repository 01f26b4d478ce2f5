"""What a reader unfolds: answers, hints, long proofs, solutions, optional sections.

Each becomes a <details> element, which needs no script and works by keyboard.
"""

from collections.abc import Sequence
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective
from sphinx_exercise.nodes import solution_node

OPTIONAL = "(optional)"


class fold(nodes.General, nodes.Element):
    """A `summary`, then what it hides."""


class summary(nodes.Part, nodes.TextElement):
    pass


def folded(kind: str, title: str, content: Sequence[nodes.Node]) -> fold:
    return fold("", summary("", title), *content, classes=["fold", f"fold-{kind}"])


def is_optional(node: nodes.Node) -> bool:
    return (
        isinstance(node, nodes.section)
        and isinstance(node.next_node(), nodes.title)
        and node[0].astext().endswith(OPTIONAL)
    )


class Question(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        title = nodes.title("", "One minute")
        content = self.parse_content_to_nodes()
        if not isinstance(content[-1], fold):
            raise self.error("A question must end with its {answer}.")
        return [nodes.admonition("", title, *content, classes=["question"])]


class Folded(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return [folded(self.name, self.name.title(), self.parse_content_to_nodes())]


class FoldForTheScreen(SphinxPostTransform):
    formats = ("html",)
    default_priority = 600

    def run(self, **kwargs: Any) -> None:
        for box in list(self.document.findall(solution_node)):
            for section in list(box.findall(nodes.section)):
                section.parent.replace(section, section.children)
            box.replace_self(solution := folded("solution", "Solution", box[1:]))
            solution["classes"] = ["fold", "fold-solution"]
        # The first paragraph stays in view: it gives the idea of the rest.
        for box in self.document.findall(nodes.admonition):
            if {"proof", "dropdown"} <= set(box["classes"]):
                box["classes"].remove("dropdown")
                box[1:] = [folded("proof", "The proof in full", box[1:])]
        for section in list(self.document.findall(is_optional)):
            section[2:] = [folded("optional", "Read this section", section[2:])]


def open_tag(self: Any, node: nodes.Element) -> None:
    name = "details" if isinstance(node, fold) else "summary"
    self.body.append(self.starttag(node, name, ""))
    self.context.append(f"</{name}>\n")


def close_tag(self: Any, node: nodes.Element) -> None:
    self.body.append(self.context.pop())


def writes(code: str) -> Any:
    return lambda self, node: self.body.append(code)


def setup(app: Sphinx) -> dict[str, bool]:
    html = open_tag, close_tag
    app.add_node(
        fold, html=html, latex=(writes(r"\begin{fold}"), writes("\\end{fold}\n"))
    )
    app.add_node(summary, html=html, latex=(writes("{"), writes("}")))
    app.add_directive("question", Question)
    app.add_directive("answer", Folded)
    app.add_directive("hint", Folded, override=True)
    app.add_post_transform(FoldForTheScreen)
    return {"parallel_read_safe": True}
