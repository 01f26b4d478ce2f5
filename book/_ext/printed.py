"""Shape the PDF so that it has the site's parts and chapter numbers."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_node


def latex(code: str) -> nodes.raw:
    return nodes.raw("", f"\n{code}\n", format="latex")


class PrintedBook(SphinxPostTransform):
    """Runs on the one tree into which the LaTeX builder has joined all pages."""

    formats = ("latex",)
    default_priority = 700

    def run(self, **kwargs: Any) -> None:
        self.drop_hidden_code()
        self.unbox_proofs()
        self.unbox_solutions()
        self.link_exercises()
        self.label_stills()
        self.name_downloads()
        self.clear_empty_cells()
        self.make_front_page_one_chapter()
        self.mark_parts()

    def drop_hidden_code(self) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("hide_mode") == "input":
                for part in list(cell.findall(nodes.container)):
                    if "cell_input" in part["classes"]:
                        part.parent.remove(part)

    def unbox_proofs(self) -> None:
        for box in list(self.document.findall(nodes.admonition)):
            if "proof" in box["classes"]:
                opening = box.next_node(nodes.Text)
                rest = nodes.Text(opening.removeprefix("Proof."))
                opening.parent.replace(opening, [nodes.strong("", "Proof."), rest])
                box.parent.replace(box, [*box.children, latex(r"\proofend")])

    def unbox_solutions(self) -> None:
        """TeX cannot break a page inside code that is itself inside a box."""
        for box in list(self.document.findall(solution_node)):
            anchor = nodes.target(ids=box["ids"])
            for section in list(box.findall(nodes.section)):
                section.parent.replace(section, section.children)
            box.parent.replace(
                box, [anchor, latex(r"\solutionstart"), *box.children[1:]]
            )

    def link_exercises(self) -> None:
        """sphinx-exercise mends only the references within an exercise's own page."""
        for link in list(self.document.findall(addnodes.number_reference)):
            label = link.get("refuri", "").partition("#")[2]
            if label in getattr(self.env, "sphinx_exercise_registry", {}):
                code = rf"\hyperref[exercise:{label}]{{{link.astext()}}}"
                link.parent.replace(link, nodes.raw("", code, format="latex"))

    def label_stills(self) -> None:
        for output in self.document.findall(nodes.container):
            image = output.next_node(nodes.image)
            # Only a stepper's still comes without a size.
            if "cell_output" in output["classes"] and image and "width" not in image:
                image["scale"] = 80
                image.parent.replace(
                    image, [latex(r"\begin{still}"), image, latex(r"\end{still}")]
                )

    def name_downloads(self) -> None:
        """A PDF has nothing to download, so say where the file is."""
        for link in list(self.document.findall(addnodes.download_reference)):
            path = nodes.literal("", link["reftarget"].removeprefix("/"))
            link.parent.replace(link, [nodes.Text("In the repository: "), path])

    def clear_empty_cells(self) -> None:
        """An empty paragraph would make its row two lines high."""
        for cell in self.document.findall(nodes.entry):
            if not any(paragraph.children for paragraph in cell.children):
                cell.clear()

    def make_front_page_one_chapter(self) -> None:
        """Sphinx would make each section of the front page a chapter of its own."""
        front = self.document.next_node(nodes.section)
        if front is None or self.document.next_node(addnodes.start_of_file) is None:
            return
        preface = nodes.section("", nodes.title("", "Preface"), ids=["preface"])
        for child in front.children[1:]:
            if child.next_node(addnodes.start_of_file) is None:
                front.remove(child)
                preface += child
        front.insert(1, [latex(r"\setcounter{secnumdepth}{-2}"), preface])

    def mark_parts(self) -> None:
        site_map = self.config.external_site_map
        starts = {}
        for part in site_map.root.subtrees:
            if part.numbered:
                title = re.sub(r"^Part \w+\. ", "", part.caption)
                code = rf"\setcounter{{secnumdepth}}{{1}}\part{{{title}}}"
            elif part.caption == "Appendices":
                # At this depth a part has no number, but is listed in the contents.
                code = (
                    r"\setcounter{secnumdepth}{-2}\part{Appendices}"
                    r"\appendix\setcounter{secnumdepth}{0}"
                )
            else:
                code = r"\bookmarksetup{startatroot}\setcounter{secnumdepth}{-2}"
            starts[part.files()[0]] = code
        for page in list(self.document.findall(addnodes.start_of_file)):
            if page["docname"] in starts:
                page.parent.insert(
                    page.parent.index(page), latex(starts[page["docname"]])
                )


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_post_transform(PrintedBook)
    return {"parallel_read_safe": True}
