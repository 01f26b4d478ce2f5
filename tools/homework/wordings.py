"""Find the wording of an assignment that a student was given."""

import nbformat
from nbformat import NotebookNode

from tools.homework import ROOT
from tools.homework.assignment import Assignment
from tools.homework.notebooks import Cell
from tools.homework.release import scaffold

EARLIER = ROOT / "homework" / "earlier"


def read_wordings(assignment: Assignment) -> list[list[NotebookNode]]:
    """The current release's cells, then those of earlier ones with its questions."""
    paths = sorted(EARLIER.glob(f"*/{assignment.name}.ipynb"))
    earlier = [nbformat.read(path, as_version=4).cells for path in paths]
    return [scaffold(assignment).cells] + [
        cells
        for cells in earlier
        if assignment.questions.keys() <= {cell.id for cell in cells}
    ]


def closest_wording(
    cells: list[Cell], wordings: list[list[NotebookNode]]
) -> list[NotebookNode]:
    """The one with most cells in the submission; in a tie, the first.

    Once an editor has dropped the ids, only its text tells a given cell from the
    student's own, so each submission must be compared with the text that it began as.
    """
    text = "\n".join(cell.source for cell in cells)
    return max(wordings, key=lambda given: sum(cell.source in text for cell in given))
