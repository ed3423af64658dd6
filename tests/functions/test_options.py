import pytest

from xlreg.functions.options import read_options
from xlreg.messages.notes import Refusal
from xlreg.options import Options


@pytest.mark.parametrize(
    "given",
    [
        "degree=2; level=0.9; const=false",
        " DEGREE = 2 ;Level=0,9;const=FALSE; ",
        [["degree", 2.0], [None, None], ["Level", "90%"], ["const", False], ["se", None]],
        [["degree=2"], ["level=.9; const=no"]],
    ],
)
def test_spellings_of_the_same_options(given):
    assert read_options(given, "REG_SUMMARY") == Options(
        {"model": "linear", "degree": 2, "level": 0.9, "const": False}
    )


@pytest.mark.parametrize(
    ("function", "given", "hint"),
    [
        ("REG_LINEST", "degre=2", "Did you mean degree?"),
        ("REG_LINEST", "robust", "Did you mean method=robust?"),
        ("REG_LINEST", "method=robst", "Did you mean robust?"),
        ("REG_LINEST", "degree=2, se=hc3", "semicolon"),
        ("REG_LINEST", "degree=1.5", "whole number"),
        ("REG_SUMMARY", "model=forest; trees=1,000", "may mean 1.000 or 1000"),
        ("REG_SUMMARY", "model=forest; trees=1.000", "whole number"),
        ("REG_PREDICT", "model=cox; at=1,825", "may mean 1.825 or 1825"),
        ("REG_LINEST", "degree=2; degree=3", "twice"),
        ("REG_LINEST", "const=false", "third argument"),
        ("REG_LINEST", "method=firth", "ols, robust"),
        ("REG_LINEST", "lags=2", "only with se=hac"),
        ("REG_LOGIT", "penalty=2", "only with method=ridge"),
        ("REG_TREE", "degree=2", "does not apply to a tree model"),
        ("REG_SUMMARY", "level=95", "between 0 and 1"),
        ("REG_SUMMARY", "interval=prediction", "only to REG_PREDICT"),
        ("REG_PREDICT", "split=model", "model=tree"),
        ("REG_COMPARE", "method=robust", "does not apply to REG_COMPARE"),
    ],
)
def test_a_refusal_points_to_the_fix(function, given, hint):
    with pytest.raises(Refusal) as refused:
        read_options(given, function)
    assert hint in refused.value.reason
    assert str(refused.value.error) == "#VALUE!"
