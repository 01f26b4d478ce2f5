"""Running a release's program or notebook, with its figures made but not rendered."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import matplotlib.pyplot as plt
from IPython.display import display

KEPT = Path(__file__).parent / "kept" / "2828a21"
NOTEBOOKS = sorted(path.name for path in KEPT.glob("notebooks/*"))
SLOW_NOTEBOOKS = [name for name in NOTEBOOKS if name[:2] in ("10", "11", "12", "13")]
QUICK_NOTEBOOKS = [name for name in NOTEBOOKS if name not in SLOW_NOTEBOOKS]


def run(path):
    code = compile(path.read_text(encoding="utf-8"), path, "exec")
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        plt.rc_context(),
        patch("matplotlib.pyplot.show", lambda: plt.close("all")),
        patch("matplotlib.figure.Figure.savefig"),
    ):
        exec(code, {"__name__": "__main__", "display": display})
    plt.close("all")
