"""Draws a result as a row of panels."""

import io

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trainer.reproduce.results import Result

# Facet names are the user's text, not formulas.
STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def draw(result: Result, file_format: str) -> bytes:
    cells = pd.DataFrame([cell.model_dump() for cell in result.cells])
    panels = cells.groupby("column", sort=False)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        height = 1 + len(cells) / 4 if result.form == "bars" else 3
        figure = Figure((max(7, 3.3 * panels.ngroups), height), layout="constrained")
        for place, (title, panel) in enumerate(panels, 1):
            axes = figure.add_subplot(1, panels.ngroups, place, title=title, xlabel=result.x_label)
            if result.form == "bars":
                axes.bar_label(axes.barh(panel["x"], panel["value"]), padding=3)
                axes.invert_yaxis()
                continue
            for name, line in panel.sort_values("x", kind="stable").groupby("row", sort=False):
                style = ".-" if len(line) < 50 else "-"
                (drawn,) = axes.plot(line["x"], line["value"], style, label=name)
                band = line[["x", "low", "high"]].astype(float).T.to_numpy()
                axes.fill_between(*band, color=drawn.get_color(), alpha=0.2, linewidth=0)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=(panel["x"] % 1 == 0).all()))
            axes.grid(alpha=0.25)
        if result.form == "lines":
            figure.axes[0].legend(frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format=file_format)
    return image.getvalue()
