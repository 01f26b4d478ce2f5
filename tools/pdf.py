"""Typeset the book, and fail if anything is lost or runs off the page.

Usage: python -m tools.pdf _build/latex/book.tex [--site _build/html]
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# A sliver in the 60-point margin is not seen; more than this is.
TOLERANCE_POINTS = 10

_OVERFULL = re.compile(r"Overfull \\[hv]box \(([\d.]+)pt too (?:wide|high)\)")
_PLACE = re.compile(r'<span class="pdf-link">.*?</span>')
_LOST = re.compile(r"^! |Missing character|Float too large|Warning: .* undefined")


def faults(log: str, source: str) -> list[str]:
    """List what a TeX log reports, each with the line of the source that it names."""
    lines = source.splitlines()
    found = []
    for entry in log.splitlines():
        overfull = _OVERFULL.match(entry)
        if _LOST.search(entry) or (overfull and float(overfull[1]) > TOLERANCE_POINTS):
            if place := re.search(r"lines? (\d+)", entry):
                end = int(place[1])
                entry += "\n    " + " ".join(lines[max(end - 4, 0) : end])[-240:]
            found.append(entry)
    return list(dict.fromkeys(found))


def add_to_site(pdf: Path, site: Path) -> None:
    """The site is built without TeX, so its front page holds a place for the link."""
    shutil.copy(pdf, site / "book.pdf")
    front = site / "book/index.html"
    html = _PLACE.sub('<a href="../book.pdf">one PDF</a>', front.read_text("utf-8"))
    front.write_text(html, "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--site", type=Path, help="a built site that should offer it")
    options = parser.parse_args()
    source = options.source
    typeset = subprocess.run(
        ["latexmk", "-norc", "-xelatex", "-silent", source.name],
        cwd=source.parent,
        env=os.environ | {"max_print_line": "10000"},  # one line to each log entry
    )
    log = source.with_suffix(".log").read_text(encoding="utf-8", errors="replace")
    found = faults(log, source.read_text(encoding="utf-8"))
    print(*found, f"{source.with_suffix('.pdf')}: {len(found)} faults", sep="\n")
    if found or typeset.returncode != 0:
        return 1
    if options.site:
        add_to_site(source.with_suffix(".pdf"), options.site)
    return 0


if __name__ == "__main__":
    sys.exit(main())
