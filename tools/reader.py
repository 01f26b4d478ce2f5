"""Copy the reader's edition out of the built site, and never over a reader's edits.

Usage: python -m tools.reader [--site _build/html] [--to notebooks]
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

ROOT = Path(__file__).resolve().parents[1]
# In a notebook's metadata: the digest of its cells as they were published.
SEAL = "published_cells"


def digest(notebook: NotebookNode) -> str:
    """Running a notebook changes its outputs, which are not the reader's writing."""
    written = [
        (cell.cell_type, cell.source, cell.get("attachments") or None)
        for cell in notebook.cells
    ]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()


def seal(notebook: NotebookNode) -> None:
    notebook.metadata[SEAL] = digest(notebook)


def unedited_seal(path: Path) -> str | None:
    """The file's seal, or None if it was edited, or is not ours, or cannot be read."""
    try:
        notebook = nbformat.read(path, as_version=4)
        found = digest(notebook)
    except Exception:  # whatever the file holds, it is the reader's
        return None
    return found if notebook.metadata.get(SEAL) == found else None


def install(edition: Path, folder: Path) -> list[str]:
    """Bring `folder` up to date, except for edited notebooks. Give their names."""
    kept = []
    with NotebookNotary() as notary:
        for source in sorted(edition.rglob("*.ipynb")):
            name = source.relative_to(edition)
            target, notebook = folder / name, nbformat.read(source, as_version=4)
            if target.exists():
                found = unedited_seal(target)
                if found is None:
                    kept.append(name.as_posix())
                if found in (None, notebook.metadata[SEAL]):
                    continue
            target.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, target)
            # JupyterLab lets a stored slider move only in a notebook that is trusted.
            notary.sign(notebook)
    return kept


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, default=ROOT / "_build/html")
    parser.add_argument("--to", type=Path, default=ROOT / "notebooks")
    options = parser.parse_args(arguments)
    edition = options.site / "notebooks"
    if not edition.is_dir():
        parser.error(f"there is no {edition}: build the book first")
    for name in install(edition, options.to):
        print(
            f"Kept your edited {name}. For a fresh copy, rename it and run this again."
        )
    print(f"The notebooks are in {options.to}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
