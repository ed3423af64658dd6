"""The calculator: plain Excel formulas on a copy of the coefficients and rules.

Each step has its own cell, so no formula grows with the terms or the leaves.
"""

import math
from dataclasses import replace

import numpy as np

from xlreg.analysis.inverse import Inverse
from xlreg.analysis.outside import reading_remark
from xlreg.analysis.predictions import prediction_names
from xlreg.data.cells.grids import number_cell
from xlreg.data.cells.levels import label
from xlreg.document.cells import Cells, Template
from xlreg.document.fitted_data import FittedData
from xlreg.document.tables import FITTED, RowFits
from xlreg.document.tree import branch_text
from xlreg.fits.capabilities import CellFormulas, Rules, per_class
from xlreg.fits.derived import core_cells, core_x
from xlreg.fits.descriptions import Computed, Refer, Steps
from xlreg.formula.cells import NA, Cell, Grid
from xlreg.messages.notes import Refusal
from xlreg.models.tree import Branch, Condition, LevelSet
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place, Style
from xlreg.report.sheets.inputs import Inputs, add_inputs
from xlreg.report.sheets.panel import Panel
from xlreg.report.sheets.printing import PROSE_WIDTH

ANSWER_ROW = 4
CHANGED = "The data have changed since this part was made, and it does not follow them."
NO_EQUATION = "This model has no equation to write in cells, so use REG_PREDICT for new rows."


def add_calculator(panel: Panel, data: FittedData, fits: RowFits) -> Place | None:
    """Adds the calculator. In a live report, returns the cell that warns of changed data."""
    fit, design = data.fit, data.fit.design
    rules, formulas_of = (
        fit.capability(Rules),
        [each.capability(CellFormulas) for each in per_class(fit)],
    )
    if not (rules or all(formulas_of)):
        panel.title("Calculator", f"There is none. {NO_EQUATION}")
        panel.widths(1, [PROSE_WIDTH])
        return None
    panel.title("Calculator", "Type in the yellow cells. These plain formulas need no add-in.")
    answers = len(per_class(fit))
    last = ANSWER_ROW + answers - 1 + bool(rules)
    inputs = add_inputs(panel, last + 2 + (answers + 1) * panel.is_live, data, design)
    headings: list[str] = []
    if rules:
        formulas = [_add_tree(panel, data, rules, inputs)]
    else:
        given = inputs.refs(panel), inputs.x, _refer(panel, inputs.below)
        # The classes share one table.
        tables = [each.steps(*given) for each in formulas_of if each]
        formulas = [steps.formula for steps in tables]
        headings = list(tables[0].columns)
        _add_inverse(panel, data, _add_steps(panel, inputs.below, tables[0]), inputs)

    names = prediction_names(fit)
    panel.lines(ANSWER_ROW, names, replace(styles.HEADING, wrap=True))
    pattern = "0.00%" if fit.is_probability else data.y_date_format
    fitted = fits.numbers(FITTED)
    usual = [] if np.isnan(fitted).all() else np.nanquantile(fitted, [0.05, 0.5, 0.95]).tolist()
    pattern = pattern or styles.values_format(usual) or "#,##0.00"
    answer = panel.formulas(
        ANSWER_ROW,
        2,
        [f"=IF({inputs.are_complete(panel)},{formula},NA())" for formula in formulas],
        [number_cell(each.predict(inputs.x)[0]) for each in per_class(fit)],
        replace(styles.HEADING, number_format=pattern, align="right"),
    )
    names += [term.name for term in design.encoding.fitted.terms]
    # A date with its time of day is wider than any number.
    least = max([17, *(len(each) + 2 for each in data.formats.values())])
    typed = styles.text_width(inputs.cells, least)
    panel.widths(1, [styles.text_width(names, 38, 60), typed, *[least] * max(panel.width - 2, 5)])
    for left, heading in enumerate(headings[2:], 3):
        panel.widths(left, [styles.text_width([heading], least, max(least, 28))])
    if not panel.is_live:
        return None
    return _add_live_check(panel, last + 1, data, inputs, answer, fits, pattern)


def _refer(panel: Panel, top: int) -> Refer:
    """References into the table of steps whose headings are in this row."""
    return lambda row, column, height: panel.ref(panel.place(top + 1 + row, 1 + column, height))


def _add_steps(panel: Panel, top: int, steps: Steps) -> int:
    """Adds a table of steps, and returns the row where the next part starts."""
    panel.headings(top, 1, list(steps.columns))
    height = 0
    for left, column in enumerate(steps.columns.values(), 1):
        if isinstance(column, Computed):
            place = panel.formulas(top + 1, left, *column)
        else:
            style = Style(align="right") if left > 1 else Style()
            place = panel.values(top + 1, left, [[cell] for cell in column], style)
        height = max(height, place.box.shape[0])
    panel.round_figures(panel.place(top + 1, 2, height, max(len(steps.columns) - 1, 1)))
    return top + height + 2


def _add_inverse(panel: Panel, data: FittedData, top: int, inputs: Inputs) -> None:
    """Adds cells that give the x for a reading of y, where the fit has one x."""
    fit, design = data.fit, data.fit.design
    typed_terms, column = design.encoding.typed, inputs.predictors[0]
    # With a season, most values come round on many dates.
    if fit.design.x_range is None or (typed_terms and typed_terms.season_of(column)):
        return
    reading = float(f"{fit.predict(design.x).mean():.4g}")
    cell = panel.ref(panel.place(top + 1, 2))
    try:
        inverse = Inverse(fit)
    except Refusal:
        return
    if (steps := inverse.steps(cell, reading, _refer(panel, top + 4))) is None:
        return
    name, y = column.name, "probability" if fit.is_probability else design.y_name
    panel.lines(top, [f"The other way: from {y} to {name}"], styles.SUBTITLE)
    panel.lines(top + 1, [f"Your {y}"])
    typed = replace(styles.INPUT, number_format=data.y_date_format)
    panel.values(top + 1, 2, [[reading]], typed)
    panel.lines(top + 2, [f"The {name} that gives it"], styles.HEADING)
    x = float(inverse.x_giving(np.array([reading]))[0])
    formula = f"=IF(ISNUMBER({cell}),IFERROR({steps.formula},NA()),NA())"
    shown = replace(styles.HEADING, number_format=data.date_format(name), align="right")
    answer = panel.formulas(top + 2, 2, [formula], [number_cell(x, NA)], shown)
    if not shown.number_format:
        panel.round_figures(answer)
    found, known = panel.ref(answer), panel.ref(inputs.known_range(0))
    inside = f"IF(ISNUMBER({found}),AND({found}>=MIN({known}),{found}<=MAX({known})),FALSE)"
    remark = reading_remark(fit)
    warning = f'=IF(ISNUMBER({cell}),IF({inside},"","{remark}"),"Type a number")'
    saved = "" if fit.design.x_range[0] <= x <= fit.design.x_range[1] else remark
    panel.formulas(
        top + 2, 3, [warning], [saved], replace(styles.WARNING, number_format=styles.INDENTED)
    )
    _add_steps(panel, top + 4, steps)


def _add_tree(panel: Panel, data: FittedData, own: Rules, inputs: Inputs) -> str:
    """A row for each node, which is reached if its parent is and its own test holds."""
    fit, design, top = data.fit, data.fit.core.design, inputs.below + 2
    tree = own.tree
    x, cells = (
        core_x(fit.design.encoding, inputs.x),
        core_cells(fit.design.encoding, inputs.refs(panel)),
    )
    used = np.flatnonzero(np.any([leaf.fit.kept[1:] for leaf in tree.leaves], axis=0))
    terms = [design.encoding.terms[at] for at in used]
    fixed: list[Cell] = ["Rule", "Reached", "Threshold", "Leaf", "Lowest", "Highest"]
    panel.headings(top - 2, 1, [*fixed, "Intercept", *(term.name for term in terms)])
    panel.values(top - 1, 1, [["Your values"]], styles.NOTE)
    first = len(fixed) + 1
    panel.values(top - 1, first, [[1.0]], styles.NOTE)
    for left, term in enumerate(terms, first + 1):
        values: list[Cell] = [float(term.values(x)[0])]
        panel.formulas(top - 1, left, [f"={term.formula(cells)}"], values, styles.NOTE)

    count = len(tree.nodes)
    flags, thresholds = panel.place(top, 2, count), panel.place(top, 3, count)
    rules: Grid = [["All rows"] for _ in range(count)]
    rows: Grid = [[None] for _ in range(count)]
    tests, reached = ["=1"] * count, [1.0] * count
    number = 0.0
    for at, node in enumerate(tree.nodes):
        if not isinstance(node, Branch):
            number += 1
            coefficients = node.fit.coefficients[np.concatenate(([0], used + 1))].tolist()
            rows[at] += [number, node.lowest, node.highest, *coefficients]
            continue
        predictor = tree.predictors[node.left_if.predictor]
        goes_left, read = bool(node.left_if.holds(predictor.values(x))[0]), cells[predictor]
        rows[node.left][0], test = _test(node.left_if, read, panel.ref(thresholds.cell(node.left)))
        parent, left_flag = panel.ref(flags.cell(at)), panel.ref(flags.cell(node.left))
        tests[node.left], tests[node.right] = f"={parent}*{test}", f"={parent}-{left_flag}"
        reached[node.left] = reached[at] * goes_left
        reached[node.right] = reached[at] - reached[node.left]
        for side, condition in ((node.left, node.left_if), (node.right, node.right_if)):
            rules[side] = [branch_text(condition, data)]
    panel.values(top, 1, rules, Style(wrap=True))
    panel.formulas(top, 2, tests, [*reached])
    table = panel.values(top, 3, rows)
    panel.round_figures(panel.place(top - 1, 5, count + 1, len(used) + 3))
    panel.highlight(flags, "={}=1", styles.HEADING)

    leaves = panel.ref(table.column(1))
    panel.values(ANSWER_ROW + 1, 1, [["Leaf"]])
    leaf = panel.formulas(
        ANSWER_ROW + 1,
        2,
        [f"=SUMPRODUCT({panel.ref(flags)},{leaves})"],
        [float(tree.leaf_of(x)[0] + 1)],
    )
    row = f"MATCH({panel.ref(leaf)},{leaves},0)"
    lowest, highest = (f"INDEX({panel.ref(table.column(at))},{row})" for at in (2, 3))
    typed = panel.ref(panel.place(top - 1, first, 1, len(used) + 1))
    equations = panel.ref(panel.place(top, first, count, len(used) + 1))
    return own.leaf_formula(f"SUMPRODUCT({typed},INDEX({equations},{row},0))", lowest, highest)


def _test(condition: Condition, read: str, threshold: str) -> tuple[Cell, str]:
    """The number for the threshold's cell, and the test."""
    if isinstance(condition, LevelSet):
        positions = ",".join(str(level + 1) for level in condition.levels)
        return None, f"OR({read}={{{positions}}})"
    if math.isfinite(condition.up_to):
        return condition.up_to, f"({read}<={threshold})"
    return condition.above, f"({read}>{threshold})"


def _add_live_check(
    panel: Panel,
    top: int,
    data: FittedData,
    inputs: Inputs,
    answer: Place,
    fits: RowFits,
    pattern: str | None,
) -> Place:
    """Adds REG_PREDICT, and a warning for when the copied coefficients are out of date."""
    numbers, ref = np.nan_to_num(fits.numbers(FITTED)), panel.ref(fits.cells.column(FITTED))
    # Each fitted value times its position, so that changes do not cancel as in a plain sum.
    products = numbers * np.arange(len(numbers))
    checksum = (
        f"SUM(IF(ISNUMBER({ref}),{ref}*(ROW({ref})-MIN(ROW({ref})))))-({products.sum():.14E})"
    )
    tests = [f"ABS({checksum})>{1e-10 * np.abs(products).sum():.2E}"]
    # REG_PREDICT takes earlier values from the table, and not from the cells that are typed here.
    if not data.fit.design.encoding.history:
        now = _add_prediction_now(panel, top, data, inputs, pattern)
        gap = f"ABS({now}-{panel.ref(answer.cell(0))})"
        tests.append(f"{gap}>1E-6*(ABS({now})+{np.abs(numbers).max():.2E})")
    changed = ",".join(f"IFERROR({test},FALSE)" for test in tests)
    warning = Cells([[""]], f'IF(AND(COUNT({ref})>0,OR({changed})),"{CHANGED}","")')
    return panel.put(top + len(per_class(data.fit)), 1, warning, styles.WARNING)


def _add_prediction_now(
    panel: Panel, top: int, data: FittedData, inputs: Inputs, pattern: str | None
) -> str:
    """Adds REG_PREDICT for the typed values, and returns a reference to its first cell."""
    new_x = Cells([inputs.cells], f"TRANSPOSE({panel.ref(inputs.typed)})")
    predicted = data.having(interval="none", output="value").view("REG_PREDICT", new_x=new_x)
    [values], call = predicted.rows, predicted.formula
    labels = [f"{label(each)}, from the data now (add-in)" for each in data.fit.design.class_labels]
    panel.lines(top, labels or ["From the data as they are now (add-in)"], Style(wrap=True))
    call = Template("TRANSPOSE({0})", call) if len(values) > 1 else call
    guarded = Template("IF({0},{1},NA())", inputs.are_complete(panel), call)
    column = Cells([[value] for value in values], guarded)
    return panel.ref(panel.put(top, 2, column, Style(pattern, align="right")).cell(0))
