"""What must hold for every function and every model."""

import inspect
import math

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import xlreg
from tests.grids import assert_close, why_refused
from xlreg.formula.cells import NA, TEXT_LIMIT, CellError
from xlreg.functions.catalog import FUNCTIONS

MODELS = [
    *["", "degree=2", "se=hc1", "se=hc3", "method=robust", "method=robust; se=hc3"],
    *[f"model=logit; method={method}" for method in ("ml", "firth", "ridge")],
    *["model=multinomial", "model=multinomial; method=ridge"],
    *["model=tree", "model=tree; split=model"],
]
EXTRAS = ["", "const=false", "header=true", "totals=skip", "categorical=1", "interval=confidence"]
NUMBERS = [
    st.sampled_from([0, 1]),
    st.integers(-3, 3),
    st.floats(-100, 100),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from([1e300, -1.7e308, 1e-300, 5e-324, 0.0, 1.0]),
]
CLEAN = [*NUMBERS, st.sampled_from(["a", "B", "c" * 300]), st.sampled_from(["yes", "no"])]
ANY = st.one_of(
    *CLEAN,
    st.none(),
    st.booleans(),
    st.text(max_size=5),
    st.floats(),
    st.just(NA),
    st.just(10**400),
)


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 14))

    def column(kinds):
        cells = draw(st.lists(draw(st.sampled_from(kinds)), min_size=rows, max_size=rows))
        if draw(st.integers(0, 4)) == 4:
            cells[draw(st.integers(0, rows - 1))] = draw(ANY)
        return cells

    x = list(zip(*(column(CLEAN) for _ in range(draw(st.integers(1, 3)))), strict=True))
    weights = draw(st.sampled_from([None, None, st.integers(0, 3), st.floats(0, 1e300)]))
    return column([*NUMBERS, CLEAN[-1]]), x, None if weights is None else column([weights])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_grid_makes_a_function_raise_or_return_nan(name):
    were_answered = []

    # Shrinking a failure would take minutes, and the tables are small already.
    @settings(max_examples=100, phases=[Phase.explicit, Phase.generate])
    # Few random tables suit a curve, a calibration, ratings or groups.
    @example(([1, 2, 1, 3, 2, 3], [[each] for each in "aabbcc"], None), "", "", True)
    @example(([9, 5.2, 3.1, 2, 1.4, 1.3], [[n] for n in range(6)], None), "", "", True)
    @example(([1, 2, 1, 3, 2, 3], [[n] for n in range(6)], None), "", "", True)
    @given(tables(), st.sampled_from(MODELS), st.sampled_from(EXTRAS), st.booleans())
    def call(table, model, extra, const):
        y, x, weights = table
        function = FUNCTIONS[name]
        names = [argument.name for argument in function.arguments]
        if "stats" in names or name == "REG_COMPARE":
            model = model.partition("; ")[2] if model.startswith("model") else model
        model = "event=all" if name == "REG_COX" else model
        offered = {"known_y": y, "known_x": x, "const": const, "stats": True, "new_y": y}
        offered |= {"options": f"{model}; {extra}", "weights": weights, "curve": "decay"}
        if name == "REG_PLATE":
            offered = {"readings": y, "layout": [row[0] for row in x], "dilutions": weights}
        made = function.run(lambda: {key: offered[key] for key in names if key in offered})
        result = made.rows
        were_answered.append(made.known is not None)
        assert len({len(row) for row in result}) == 1
        for cell in (cell for row in result for cell in row):
            assert type(cell) in (float, int, bool, str, CellError)
            assert not isinstance(cell, float) or math.isfinite(cell)
            assert not isinstance(cell, str) or len(cell) <= TEXT_LIMIT

    call()
    assert any(were_answered)


@pytest.mark.parametrize("options", MODELS)
@pytest.mark.parametrize("seed", range(3))
def test_row_order_units_and_blank_rows_change_no_prediction(options, seed):
    random = np.random.default_rng(seed)
    x, shift = random.normal(size=(60, 2)), random.choice(["day", "late", "night"], 60)
    y = np.abs(x[:, 0]) * 3 + x[:, 1] + (shift == "day") + random.standard_t(3, 60)
    logistic = "logit" in options or "multinomial" in options
    y = (y > np.median(y)).astype(float) if logistic else y
    has_no_bounds = "tree" in options or options == "model=multinomial; method=ridge"
    options += "" if has_no_bounds else "; interval=confidence"

    def table(numbers):
        return [[*row, str(level)] for row, level in zip(numbers.tolist(), shift, strict=True)]

    plain = xlreg.REG_PREDICT(y, table(x), None, options)
    assert isinstance(plain[0][0], float)
    order = random.permutation(60)
    shuffled = xlreg.REG_PREDICT(y[order], [table(x)[row] for row in order], table(x), options)
    assert_close(shuffled, plain, 1e-7)
    unit = 1 if logistic else 1e-7
    rescaled = xlreg.REG_PREDICT(y * unit, table(x * [1e9, 1e-9]), None, options)
    assert_close(rescaled, (np.array(plain) * unit).tolist(), 1e-6)
    gap, rows = [[None] * 3], table(x)
    spaced = xlreg.REG_PREDICT(
        [None, *y[:9], None, *y[9:], None], gap + rows[:9] + gap + rows[9:] + gap, rows, options
    )
    assert spaced == plain


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_declared_arguments_are_those_of_the_body(name):
    function = getattr(xlreg, name)
    parameters = inspect.signature(function).parameters.values()
    assert [(each.name, each.default is each.empty) for each in parameters] == [
        (argument.name, argument.required) for argument in function.arguments
    ]


def test_the_callers_arrays_are_left_as_they_were():
    x, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30.0) % 2
    x.flags.writeable = y.flags.writeable = False
    for options in MODELS:
        assert len(xlreg.REG_RESIDUALS(y, x, options)) == 30


def test_counts_of_wildly_different_sizes_are_refused():
    said = why_refused(xlreg.REG_POISSON, [1e-200, 1e150], [[0, 1e150], [0, 1]])
    assert said.startswith("#NUM!") and "too many powers of ten" in said
