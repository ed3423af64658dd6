"""The workbooks in released/, as each release wrote them, match but for what was corrected."""

import zipfile
from pathlib import Path

import pytest

from xlreg.workbook.check import check

RELEASED = Path(__file__).with_name("released")
# The saved results that CHANGELOG.md lists as corrected, each by its formula's first cell.
CORRECTED = {
    "0.2.0/live_curve.xlsx": ["Chart data!A5", "Notes!A4", "Summary!A3"],
    "0.2.0/tour.xlsx": ["Assay!D40"],
    "0.2.0/live_groups.xlsx": ["Chart data!A5", "Notes!A4"],
    "0.2.0/live_poisson.xlsx": [
        "Chart data!A5",
        "Chart data!B5",
        "Coefficients!B4",
        "New rows!C1",
        "Notes!A4",
        "Summary!A17",
    ],
}


@pytest.mark.parametrize(
    "name", sorted(path.relative_to(RELEASED).as_posix() for path in RELEASED.glob("*/*.xlsx"))
)
def test_a_released_example_still_matches(name):
    report = check(RELEASED / name)
    assert any("REG_" in result.formula for result in report.results)
    wrong = {f"{r.sheet}!{r.cell}": r.status for r in report.results if r.status != "match"}
    assert wrong == dict.fromkeys(CORRECTED.get(name, []), "mismatch")


def test_a_released_note_that_no_longer_holds_is_a_mismatch(tmp_path):
    edited = tmp_path / "edited.xlsx"
    released = RELEASED / "0.1.0" / "live_linear.xlsx"
    with zipfile.ZipFile(released) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"with 3 levels", b"with 4 levels"))
    wrong = [result for result in check(edited).results if result.status != "match"]
    assert [(each.status, "REG_EXPLAIN" in each.formula) for each in wrong] == [("mismatch", True)]
