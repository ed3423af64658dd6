"""A tree drawn in cells, from left to right, with borders as its lines.

A node is a box two rows tall, level with its first leaf. Lines run between the two rows. A deep
tree is cut into parts that each fit the width of a page.
"""

import textwrap
from dataclasses import replace

from xlreg.document import colours
from xlreg.document.fitted_data import FittedData
from xlreg.document.tree import node_texts
from xlreg.models.tree import Branch, Leaf, Tree
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place, Style
from xlreg.report.sheets.panel import Panel
from xlreg.report.sheets.printing import rows_on_a_page

# Rows for each leaf, and columns for each level: the box, and two for the lines.
STEP = 3
# The splits in one part, and its width in characters.
LEVELS, WIDTH = 3, 118
_BRANCH = Style(bold=True, fill=colours.PALE_BLUE, wrap=True, borders=("left", "top", "right"))
_LEAF = replace(_BRANCH, fill="#DFF2E3")


def add_tree_drawing(panel: Panel, data: FittedData, tree: Tree, warning: Place | None) -> None:
    clipped = ", kept within the leaf's lowest and highest" if tree.settings.clip else ""
    panel.title(
        f"The tree for {data.fit.design.outcome}",
        "Start at the left, and follow the box that is true.",
        f"A green box is a leaf: its equation is the prediction{clipped}.",
    )
    if warning:
        panel.formulas(4, 1, [f"={panel.ref(warning)}"], [""], styles.WARNING)
    drawing = Drawing(panel, data, tree)
    drawing.set_widths()
    panel.sheet.printing.is_portrait = True
    row, start, page = 5, 1, rows_on_a_page(panel.sheet, WIDTH)
    # The list grows as the parts are drawn.
    for number, root in enumerate(drawing.roots, 1):
        if row + STEP * drawing.ends_under(root) > start + page:
            panel.start_page(start := row)
        if number > 1:
            panel.lines(row, [f"Part {number}"], styles.SUBTITLE)
        row = drawing.add_part(row + (number > 1), root)


class Drawing:
    """Draws a tree in cells, from the panel's column `left`."""

    def __init__(self, panel: Panel, data: FittedData, tree: Tree, left: int = 1) -> None:
        self.panel, self.data, self.tree, self.left = panel, data, tree, left
        self.texts = node_texts(data, tree)
        self.levels = min(max(each.depth for each in self.texts), LEVELS)
        self.widths = [22.0 if self.levels == LEVELS else 24.0, 1.5, 1.5] * (self.levels + 1)
        self.widths[-1] = WIDTH - sum(self.widths[:-1])
        leaves = (at for at, node in enumerate(tree.nodes) if isinstance(node, Leaf))
        self.leaf_numbers = {at: number for number, at in enumerate(leaves, 1)}
        # The node that each part starts from.
        self.roots = [0]

    def set_widths(self) -> int:
        """Returns the number of columns."""
        self.panel.widths(self.left, self.widths)
        return len(self.widths)

    def ends_under(self, at: int, depth: int = 0) -> int:
        node = self.tree.nodes[at]
        if not isinstance(node, Branch) or depth == LEVELS:
            return 1
        return self.ends_under(node.left, depth + 1) + self.ends_under(node.right, depth + 1)

    def add_first_part(self, top: int) -> int:
        """Draws the top of the tree, and returns the first free row below it."""
        self.panel.values(top, self.left, [["Follow the boxes that are true"]], styles.SUBTITLE)
        return self.add_part(top + 1, 0)

    def add_part(self, top: int, root: int) -> int:
        panel, waiting, row = self.panel, [(root, 0, top)], top
        while waiting:
            at, depth, parent_row = waiting.pop()
            node, column = self.tree.nodes[at], self.left + STEP * depth
            box = panel.values(row, column, [[self.texts[at].condition], [self.texts[at].rows]])
            style = _LEAF if isinstance(node, Leaf) else _BRANCH
            panel.style(box.cell(0), style)
            panel.style(
                box.cell(1), replace(style, bold=False, borders=("left", "right", "bottom"))
            )
            if depth:
                _connect(panel, parent_row, row, column)
            if isinstance(node, Branch) and depth < LEVELS:
                waiting += [(side, depth + 1, row) for side in (node.right, node.left)]
                continue
            heading, *lines = self._ending(at, sum(self.widths[STEP * depth + 2 :]))
            panel.values(row, column + 2, [[heading]], styles.SUBTITLE)
            panel.values(row + 1, column + 2, [[line] for line in lines])
            row += STEP
        return row

    def _ending(self, at: int, room: float) -> list[str]:
        """What stands to the right of a box that ends a line: a heading, and one or two lines."""
        if at not in self.leaf_numbers:
            self.roots.append(at)
            return [f"Goes on in part {len(self.roots)}", "of the whole tree"]
        number = self.leaf_numbers[at]
        lines = textwrap.wrap(self.data.fit.equations[number - 1], int(room * 1.08))
        return [f"Leaf {number}", *(lines if len(lines) < STEP else ["Equation in the summary"])]


def _connect(panel: Panel, parent_row: int, row: int, column: int) -> None:
    if row == parent_row:
        panel.style(panel.place(row, column - 2, 1, 2), Style(borders=("bottom",)))
        return
    trunk = panel.place(parent_row + 1, column - 1, row - parent_row)
    panel.style(trunk, Style(borders=("left",)))
    panel.style(panel.place(row, column - 1), Style(borders=("left", "bottom")))
