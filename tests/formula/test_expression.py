import math

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.libreoffice import converted, needs_libreoffice
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.expression import cell_formula, evaluate, names_in, parse_expression
from xlreg.formula.operations import OPERATIONS
from xlreg.models.curve.equation import CurveEquation

VALUES = {"a": 0.6, "b2": 1.7, "x1": 3.0}
EVERY_OPERATION = [
    *(
        f"{name}({'b2' if name == 'ACOSH' else 'a'})"
        for name, operation in OPERATIONS.items()
        if name.isalnum() and operation.fewest == 1
    ),
    *(f"a{sign}b2" for sign in ("+", "-", "*", "/", "^", "<", ">=", "<>", "=")),
    *("ATAN2(a,-b2)", "LOG(x1,b2)", "MOD(-x1,b2)", "MAX(a,x1,b2)", "MIN(b2,a)", "PI()*a"),
    *("IF(a<b2,x1*a,b2)", "IF(AND(a>0,b2>2),a,b2)", "POWER(b2,a)", "SUM(a,b2,x1)", "a%"),
    *("NORMDIST(x1,a,b2,TRUE)", "NORMDIST(x1,a,b2,FALSE)", "NORM.S.DIST(a,FALSE)"),
    *("-x1^2", "b2^-a^2", "(-x1)^2", "x1^b2^a", "x1^(b2^a)", "a-(b2-x1)", "a/(b2*x1)", "-(a+b2)"),
]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x1^2", -9),
        ("2^-x1*4", 0.5),
        ("2^x1^2", 64),
        ("= x1² × 2 − 1e1", 8),
        ("2^x1²", 512),
        ("-2*(x1-1)³", -16),
        ("exp (x1**2 - 9)", 1),
        ("50%*x1", 1.5),
        ("LOG(1000)+LN(1)", 3),
    ],
)
def test_values(text, value):
    assert evaluate(parse_expression(text), VALUES) == pytest.approx(value)


def test_names_may_look_like_cells_or_stand_in_brackets():
    expression = parse_expression("b2*LN([Unit price, €])+x1/b2+Größe")
    assert names_in(expression) == ["b2", "Unit price, €", "x1", "Größe"]


def test_a_row_with_no_value_spoils_no_other():
    values = evaluate(parse_expression("IF(SQRT(x)>1,2,3)"), {"x": np.array([-1.0, 0, 4])})
    assert math.isnan(values[0]) and values[1:].tolist() == [3, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2x", "operator is missing"),
        ("(a)(b)", "operator is missing"),
        ("ESP(x)", "Did you mean EXP"),
        ("EXP(x,2)", "number of arguments"),
        ("MAX(x,)", "missing"),
        ("0,5*x", "decimals with a point"),
        ("MAX(x;0)", "commas between"),
        ("A1:B2", "cannot be read"),
        ('"text"', "cannot be read"),
        ("x+" * 600 + "x", "1,000 characters"),
        ("x+" * 450 + "x", "too deep"),
        ("(" * 400 + "x" + ")" * 400, "too deep"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_says_why(text, words):
    with pytest.raises(CannotEvaluate, match=words):
        parse_expression(text)


@given(st.lists(st.sampled_from([*"a2()+-*/^,%<[] ", "x1", "MAX(", "EXP("]), max_size=9))
def test_any_text_is_refused_or_can_be_written_and_read_back(pieces):
    try:
        expression = parse_expression("".join(pieces))
    except CannotEvaluate:
        return
    references = {name: f"[{name}]" for name in names_in(expression)}
    assert parse_expression(cell_formula(expression, references)) == expression


@pytest.mark.parametrize("text", EVERY_OPERATION)
def test_derivatives_match_differences(text):
    expression = parse_expression(text)
    equation = CurveEquation(expression, (), tuple(VALUES))
    slopes = equation.derivatives(equation.forward(VALUES), list(VALUES), (1,))[:, 0]
    for slope, (name, value) in zip(slopes, VALUES.items(), strict=True):
        high, low = (evaluate(expression, VALUES | {name: value + h}) for h in (1e-6, -1e-6))
        assert slope == pytest.approx((high - low) / 2e-6, rel=1e-6, abs=1e-8)


@needs_libreoffice
def test_a_spreadsheet_gives_the_same_values(tmp_path, converted_folder):
    book, references = openpyxl.Workbook(), dict(zip(VALUES, ("B1", "C1", "D1"), strict=True))
    book.active.append([None, *VALUES.values()])
    expressions = list(map(parse_expression, EVERY_OPERATION))
    for expression in expressions:
        text = cell_formula(expression, references).replace("GAMMA(", "_xlfn.GAMMA(")
        book.active.append([f"=1*({text})"])
    book.save(path := tmp_path / "expressions.xlsx")
    sheet = openpyxl.load_workbook(*converted([path], converted_folder), data_only=True).active
    theirs = [cell.value for cell in sheet["A"][1:]]
    assert [float(evaluate(each, VALUES)) for each in expressions] == pytest.approx(theirs)
