"""Which entries of a table are missing, and which go missing together."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from lectures_src._data.table import as_table
from lectures_src.plots._labels import MOST_LABELS, column_names, label_ticks

_MOST_PATTERNS = 15
_SHADES = LinearSegmentedColormap.from_list("gaps", ["0.93", "#003A5C"])


def gaps(X: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the patterns of missing values, commonest first, with their counts.

    A line is a pattern, and a dark cell a missing value. After fifteen patterns the
    rest share one line, shaded by the fraction missing. Each column's name is followed
    by its number of missing values.

    >>> from lectures_src import datasets, plots
    >>> ax = plots.gaps(datasets.load("airquality"))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['111', '35', '5', '2']
    """
    table = as_table(X)
    missing = np.isnan(table.values)
    d = missing.shape[1]
    bits = np.ascontiguousarray(np.packbits(missing, axis=1))
    keys = bits.view(f"V{bits.shape[1]}")[:, 0]  # one sortable value for each row
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    shown = np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]
    cells, counts = missing[first[shown]].astype(float), counts[shown]
    labels, totals = [f"{count:,}" for count in counts], missing.sum(axis=0)
    if others := len(missing) - counts.sum():
        cells = np.vstack([cells, (totals - counts @ cells) / others])
        labels.append(f"other {others:,}")

    names = column_names(table.columns, d)
    names = [f"{name} ({total:,})" for name, total in zip(names, totals, strict=True)]
    if ax is None:
        height = 1.3 + 0.2 * len(cells) + 0.07 * max(map(len, names))
        size = min(3.5 + 0.25 * d, 7.5), height
        ax = plt.figure(figsize=size, layout="constrained").gca()
    blend = "nearest" if d <= 400 else "antialiased"  # or a thin column could vanish
    ax.imshow(cells, _SHADES, vmin=0, vmax=1, aspect="auto", interpolation=blend)
    ax.hlines(np.arange(len(cells) - 1) + 0.5, -0.5, d - 0.5, "white", linewidth=1)
    if d <= MOST_LABELS:
        ax.vlines(np.arange(d - 1) + 0.5, -0.5, len(cells) - 0.5, "white", linewidth=1)
    label_ticks(ax.xaxis, names, rotation=90)
    label_ticks(ax.yaxis, labels)
    ax.set(xlabel="Column (number missing)", ylabel="Rows")
    ax.set_title("Dark cells are missing" if totals.any() else "No missing values")
    ax.set_frame_on(False)
    return ax
