"""REG_RESIDUALS."""

from xlreg.analysis.classes import class_cells
from xlreg.data.cells.grids import cells_of
from xlreg.data.design.new_rows import Placement
from xlreg.fits.grouped import survival_of
from xlreg.formula.cells import Grid
from xlreg.functions.known import Known

HEADINGS: tuple[str, ...] = (
    "Fitted",
    "Residual",
    "Studentized residual",
    "Leverage",
    "Cook's distance",
    "Outlier",
)
CLASS_HEADINGS = ("Chance of its class", *HEADINGS[1:], "Class", "Likeliest class")
OWN_CLASS, LIKELIEST = 6, 7


def residuals(known: Known) -> Grid:
    design, rows = known.fit.design, known.fit.diagnostics
    fitted = known.fit.predict(design.x)
    numbers = fitted, rows.residuals, rows.studentized, rows.leverage, rows.cooks_distance
    columns = [*map(cells_of, numbers), rows.outlier.tolist()]
    headings: tuple[str, ...] = HEADINGS
    if survival := survival_of(known.fit):
        names = survival.prediction_name, "Martingale residual", "Deviance residual"
        headings = (*names, *HEADINGS[len(names) :])
    if design.class_labels:
        headings = CLASS_HEADINGS
        columns[0] = cells_of(1 - rows.residuals)
        columns += (class_cells(design, each) for each in (design.y, fitted))
    return Placement.of_known(design.table, design.rows).beside(headings, columns)
