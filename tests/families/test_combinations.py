"""Every family and method, in every wrapper, through every view and the report.

A combination works whole, or is refused with its reason. None may lose a part unseen.
"""

import numpy as np
import pytest

import xlreg
from tests.grids import why_refused
from tests.report.cases import table
from xlreg import CellError
from xlreg.families import FAMILIES
from xlreg.functions.options import OWNERS
from xlreg.messages.notes import Refusal
from xlreg.report import build_report, write_report
from xlreg.workbook.check import check

RANDOM, ROWS = np.random.default_rng(5), 120
DOSE = RANDOM.uniform(1, 9, ROWS).round(2)
# A forecast needs even steps, and takes them for time.
STEPS = np.argsort(np.argsort(DOSE)) + 1.0
SITE, SHOP = np.tile(["East", "West"], ROWS // 2), np.repeat(np.arange(24.0), 5)
AMOUNT = (2 + DOSE) * np.exp(RANDOM.normal(0, 0.12, ROWS))
LATENT = (DOSE - 5) / 1.5 + RANDOM.logistic(size=ROWS)
Y_OF = {
    "logit": (LATENT > 0) * 1.0,
    "poisson": RANDOM.poisson(1 + DOSE) * 1.0,
    # Times, which last longer with the dose.
    "cox": np.exp(LATENT / 4),
    "ordinal": np.digitize(LATENT, [-1, 1]) + 1.0,
    "multinomial": np.digitize(LATENT, [-1, 1]) + 1.0,
}
NEEDED = {"curve": "curve=a+b*dose", "forest": "trees=3", "cox": "event=all"}
# The options of each wrapper, and the column that it needs beside the dose.
WRAPPERS = {
    "plain": ("", {}),
    "terms": ("terms=LN(dose)", {}),
    "log": ("transform=log; terms=LN(dose)", {}),
    "log of y": ("transform=log", {}),
    "by": ("by=site", {"site": SITE}),
    "by and terms": ("by=site; terms=LN(dose)", {"site": SITE}),
    "cluster": ("cluster=shop", {"shop": SHOP}),
}
METHODS = [
    (family, method)
    for family in FAMILIES
    for method in next((each.words for each in family.options if each.name == "method"), [""])
]
# These compare x and y on one scale, and their intervals take the rows for independent.
TWO_METHODS = ("deming", "passing_bablok")
REFUSED = {
    (method, wrapper): reason
    for method in TWO_METHODS
    for wrapper, reason in (("log of y", "terms=LN(x)"), ("cluster", "applies only with"))
}
pytestmark = [
    pytest.mark.parametrize("wrapper", WRAPPERS),
    pytest.mark.parametrize(
        "family, method", METHODS, ids=lambda each: getattr(each, "name", each)
    ),
]


def arguments(family, method, wrapper):
    own, columns = WRAPPERS[wrapper]
    options = [f"model={family.name}", method and f"method={method}", NEEDED.get(family.name), own]
    y = table(y=Y_OF.get(family.name, AMOUNT))
    return (
        y,
        table(dose=STEPS if family.name == "forecast" else DOSE, **columns),
        "; ".join(filter(None, options)),
    )


def expected_refusal(family, method, wrapper):
    taken = {option.name for option, models in OWNERS.items() if family.name in models}
    names = {item.partition("=")[0].strip() for item in WRAPPERS[wrapper][0].split(";") if item}
    return REFUSED.get((method, wrapper)) if names <= taken else "does not apply"


def is_refused(rows):
    return len(rows) == len(rows[0]) == 1 and isinstance(rows[0][0], CellError)


def numbers(rows):
    """The cells as an array, which fails if one is an error."""
    return np.array(rows, dtype=float)


def test_every_view_works_whole_or_says_why_not(family, method, wrapper):
    y, x, options = arguments(family, method, wrapper)
    if reason := expected_refusal(family, method, wrapper):
        assert reason in why_refused(xlreg.REG_SUMMARY, y, x, options)
        assert reason in xlreg.REG_EXPLAIN(y, x, options)[0][0]
        return
    title = xlreg.REG_SUMMARY(y, x, options)[0][0]
    opening, *findings = (line for (line,) in xlreg.REG_EXPLAIN(y, x, f"{options}; show=findings"))
    assert opening == f"{title}, on {ROWS} rows."
    # The dose plainly matters. Deming speaks of the gap, and curves rank groups by a figure.
    subject = " less " if method in TWO_METHODS else "dose"
    subject = "For site = East: a is" if (family.name, wrapper) == ("curve", "by") else subject
    subject = " ris" if family.name == "forecast" else subject
    assert any(subject in line for line in findings[:3])

    predicted = numbers(xlreg.REG_PREDICT(y, x, None, options)[1:])
    assert np.corrcoef(predicted[:, -1], DOSE)[0, 1] > 0.7
    assert numbers(xlreg.REG_PREDICT(y, x, x[:4], options)[1:]) == pytest.approx(predicted[:3])
    fitted, residuals = numbers([row[:2] for row in xlreg.REG_RESIDUALS(y, x, options)[1:]]).T
    if family.name == "cox":
        assert residuals.sum() == pytest.approx(0, abs=1e-9)
    else:
        assert fitted + residuals == pytest.approx(1 if family.takes_classes else np.ravel(y[1:]))
    _, *effects = xlreg.REG_EFFECTS(y, x, options)
    assert len(effects) == predicted.shape[1] * (2 if "by" in wrapper else 1)
    assert effects[predicted.shape[1] - 1][3] > 0
    assert family.name != "cox" or effects[0][3] < 1

    for interval in ("confidence", "prediction"):
        call = y, x, x[:2], f"{options}; interval={interval}"
        if is_refused(rows := xlreg.REG_PREDICT(*call)):
            assert "interval" in why_refused(xlreg.REG_PREDICT, *call)
        else:
            values, bounds = np.split(numbers(rows[1]), [predicted.shape[1]])
            assert (bounds[::2] <= values).all() and (values < bounds[1::2]).all()

    group = x[1][1:] if "by" in wrapper else []
    call = y, x, [[predicted[0, 0], *group]], options
    if family.takes_classes or family.name in ("tree", "forest", "forecast", "cox"):
        assert "only off one smooth equation" in why_refused(xlreg.REG_INVERSE, *call)
    else:
        assert xlreg.REG_INVERSE(*call)[0][0] == pytest.approx(DOSE[0])
    for view in (xlreg.REG_CALIBRATION, xlreg.REG_WORKING):
        rows = view(y, x, options)
        assert len(why_refused(view, y, x, options)) > 40 if is_refused(rows) else len(rows) > 5

    if family.name == "cox":
        assert "has not run out" in why_refused(xlreg.REG_COMPARE, y, x, options)
    else:
        compared = xlreg.REG_COMPARE(y, x, options.replace(f"method={method}", ""))
        own = [row for row in compared if str(row[5]).startswith(f"model={family.name}")]
        assert own and all(isinstance(row[1], float) for row in own)
    if family.function and not family.third_argument:
        block = getattr(xlreg, family.function.name)(y, x, True, True, options.partition(";")[2])
        assert len(block) % 5 == 0 and all(isinstance(cell, float) for cell in block[0][:2])


def test_the_report_has_its_charts_and_passes_the_check(family, method, wrapper, tmp_path):
    y, x, options = arguments(family, method, wrapper)
    if reason := expected_refusal(family, method, wrapper):
        with pytest.raises(Refusal) as raised:
            build_report(y, x, model=family.name, options=options)
        assert reason in raised.value.reason
        return
    report = build_report(y, x, model=family.name, options=options, new_x=x[:3], live=True)
    titles = [frame.chart.title for sheet in report.sheets for frame in sheet.frames]
    assert len(titles) > 1
    assert any("Bland-Altman" in title for title in titles) == (method in TWO_METHODS)
    assert any("ROC" in title for title in titles) == (family.name == "logit")
    assert any("Kaplan-Meier" in title for title in titles) == (family.name == "cox")
    write_report(report, tmp_path / "report.xlsx")
    assert check(tmp_path / "report.xlsx").exit_code() == 0
