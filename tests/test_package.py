import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import xlreg
from xlreg.families import FAMILIES


def test_fitting_from_python_loads_no_heavy_library():
    code = "import sys, xlreg; xlreg.REG_LINEST([1, 2, 4]); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    loaded = set(printed.stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"xlwings", "openpyxl", "scipy"}
    assert "xlreg.models.tree.growing" not in loaded


@pytest.mark.parametrize(("command", "argument"), [("fit", "--y=salary"), ("eval", "=SUM(A:D)")])
def test_a_command_on_a_text_file_loads_no_library_for_workbooks(command, argument):
    code = (
        "import sys, xlreg.cli.main as cli; cli.xlreg(standalone_mode=False); print(*sys.modules)"
    )
    staff = Path(__file__).parents[1] / "workbooks" / "staff.csv"
    printed = subprocess.run(
        [sys.executable, "-c", code, command, staff, argument],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(printed.stdout.split())
    assert "xlreg.workbook.delimited" in loaded
    assert not loaded & {"openpyxl", "xlsxwriter"}


WITHOUT_SCIPY = """
import sys
sys.modules["scipy"] = None
import pytest

import xlreg
from tests.families.test_contract import FAMILIES, X, Y, chosen
from xlreg.report import build_report

for family in FAMILIES:
    model = chosen(family)
    for view in (xlreg.REG_SUMMARY, xlreg.REG_RESIDUALS):
        assert len(view(Y, X, model)) > 5, model
    xlreg.REG_PREDICT(Y, X, None, model + "; interval=prediction")
    build_report(Y, X, model=family.name, options=model)
    print(family.name)
"""


def test_every_family_runs_without_scipy():
    root = Path(__file__).parents[1]
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_SCIPY], capture_output=True, text=True, cwd=root
    )
    assert run.stdout.split() == [family.name for family in FAMILIES], run.stderr


def test_a_function_shows_its_arguments():
    signature = inspect.signature(xlreg.REG_INVERSE)
    assert list(signature.parameters)[:4] == ["known_y", "known_x", "new_y", "options"]
