"""Make submissions as a student would: by editing a released notebook."""

import csv
import json
import tomllib
from pathlib import Path

from tools.homework.assignment import read_assignments
from tools.homework.release import RELEASE

ASSIGNMENTS = read_assignments()
ANSWERS = {
    name: tomllib.loads(
        (Path(__file__).parent / "answers" / f"{name}.toml").read_text("utf-8")
    )
    for name in ASSIGNMENTS
}


class Notebook:
    def __init__(self, name="hw1", solved=True, path=None):
        path = path or RELEASE / name / f"{name}.ipynb"
        self.json = json.loads(path.read_bytes())
        self.cells = self.json["cells"]
        if solved:
            for task in ASSIGNMENTS[name].tasks:
                self[task.name] = task.solution
            self["explanation"] = "Because of the bound."

    def index(self, cell_id):
        return [cell.get("id") for cell in self.cells].index(cell_id)

    def __getitem__(self, cell_id):
        return "".join(self.cells[self.index(cell_id)]["source"])

    def __setitem__(self, cell_id, source):
        self.cells[self.index(cell_id)]["source"] = source

    def __delitem__(self, cell_id):
        del self.cells[self.index(cell_id)]

    def begin_with(self, task, line):
        """Make `line` the first statement of the task's function."""
        self[task] = self[task].replace("### BEGIN SOLUTION", line)
        return self

    def add(self, source, after, cell_type="code"):
        cell = {"cell_type": cell_type, "metadata": {}, "source": source}
        self.cells.insert(self.index(after) + 1, cell)
        return self

    def forget_metadata(self):
        self.json["metadata"] = {"colab": {}}
        for number, cell in enumerate(self.cells):
            cell.pop("id", None)
            cell["metadata"] = {"id": f"Xq{number}"}
        return self

    def save(self, path, encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.json, ensure_ascii=False), encoding)
        return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def lost_tasks(row, name="hw1"):
    tasks = ASSIGNMENTS[name].tasks
    assert all(float(row[task.name]) in (0, task.points) for task in tasks)
    return [task.name for task in tasks if float(row[task.name]) == 0]
