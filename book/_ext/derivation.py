r"""The directive {derivation}: one step a line, with its reason beside it.

A line is TeX, then " % ", then the reason in Markdown. Lines are aligned at their
first &, and a line with no & takes the whole width.
"""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective


class derivation(nodes.General, nodes.Element):
    pass


class step(nodes.Part, nodes.Element):
    """One formula, or two that meet at the alignment, and then the reason."""


def side(name: str, tex: str) -> nodes.inline:
    part = nodes.inline(classes=[name])
    if tex:
        # The empty group gives a leading = or + its usual space.
        lead = "{}" if name == "right" else ""
        part += nodes.math("", rf"\displaystyle {lead}{tex}")
    return part


class Derivation(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.env.get_domain("math").data["has_equations"][self.env.docname] = True
        return [derivation("", *map(self.step, filter(str.strip, self.content)))]

    def step(self, line: str) -> step:
        tex, _, words = line.partition(" % ")
        left, aligned, right = tex.partition("&")
        if r"\begin" in left:  # that & belongs to a matrix
            left, aligned = tex, ""
        reason, _ = self.parse_inline(words.strip(), lineno=self.lineno)
        sides = {"left": left, "right": right} if aligned else {"whole": left}
        parts = [side(name, tex.strip()) for name, tex in sides.items()]
        return step("", *parts, nodes.inline("", "", *reason, classes=["reason"]))


def open_div(self: Any, node: nodes.Element) -> None:
    self.body.append(self.starttag(node, "div", CLASS=node.tagname))


def close_div(self: Any, node: nodes.Element) -> None:
    self.body.append("</div>\n")


def write_table(self: Any, node: derivation) -> None:
    self.body.append("\n\\begin{derivation}\n")
    for *sides, reason in (row.children for row in node.children):
        maths = [f"${part.astext()}$" if part.children else "" for part in sides]
        if len(maths) == 1:
            maths = [rf"\multicolumn{{2}}{{@{{}}l}}{{{maths[0]}}}"]
        self.body.append(" & ".join([*maths, ""]))
        for part in reason.children:
            part.walkabout(self)
        self.body.append("\\\\\n")
    self.body.append("\\end{derivation}\n")
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_node(derivation, html=(open_div, close_div), latex=(write_table, None))
    app.add_node(step, html=(open_div, close_div))
    app.add_directive("derivation", Derivation)
    return {"parallel_read_safe": True}
