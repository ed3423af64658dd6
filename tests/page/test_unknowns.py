"""Answers for the table's own rows, and lists of predictions."""

import io

import numpy as np
import openpyxl
import pytest

from tests.page.shop import PRICE, ROWS, SALES, STAFF, as_csv, least_squares, shop
from tests.page.test_using import figures
from xlreg.report.html import tables

KNOWN = slice(50)
SO_FAR = [*SALES[KNOWN].astype(str), *[""] * (ROWS - 50)]
SHOPS = np.array([f"Shop {at}" for at in range(ROWS)])
SLOPES = least_squares(SALES, PRICE, STAFF, rows=KNOWN)
EXPECTED = (SLOPES[0] + SLOPES[1] * PRICE + SLOPES[2] * STAFF)[50:]


@pytest.fixture
def awaiting(user):
    user.open(as_csv({"Shop": SHOPS, "Price": PRICE, "Staff": STAFF, "Sales": SO_FAR}))
    assert ["no y", "The 10 rows with no Sales"] in user.described["predict"]["sources"]
    return user.edit("predicting", "no y")


def test_rows_with_no_outcome_are_predicted_and_reported_by_name(awaiting):
    table = awaiting.view("predict")["predictions"]
    assert [row[0] for row in table["rows"]] == list(SHOPS[50:])
    assert figures(table, "Predicted") == pytest.approx(EXPECTED, abs=0.06)
    awaiting.ask("download", name="report.xlsx")
    book = openpyxl.load_workbook(io.BytesIO(awaiting.download))
    assert any("Shop 59" in row for sheet in book for row in sheet.values)
    assert "typed" not in awaiting.view("save")["repeating"]["commandRemark"]


def test_the_highest_are_chosen_among_all_rows(awaiting, monkeypatch):
    monkeypatch.setattr(tables, "MOST_NEW_ROWS", 4)
    table = awaiting.edit("order", "highest").view("predict")["predictions"]
    highest = np.argsort(-EXPECTED)[:4]
    assert [row[0] for row in table["rows"]] == list(SHOPS[50:][highest])
    assert figures(table, "Predicted") == pytest.approx(EXPECTED[highest], abs=0.06)


def test_a_forecast_offers_the_planned_rows_whose_dates_are_read_as_the_others(user):
    days = np.datetime64("2026-01-13") + np.arange(ROWS)
    written = [f"{day:%d/%m/%Y}" for day in days.tolist()]
    user.open(as_csv({"Day": written, "Price": PRICE, "Sales": SO_FAR}))
    problem = user.edit("predicting", "forecast").view("predict")["problem"]
    table = user.press(problem, "The 10 rows with no Sales").view("predict")["predictions"]
    assert table["rows"][0][0] == "2026-03-04"
    first, daily, slope = least_squares(SALES, np.arange(ROWS), PRICE, rows=KNOWN)
    expected = first + daily * np.arange(ROWS) + slope * PRICE
    assert figures(table, "Predicted") == pytest.approx(expected[50:], abs=0.06)


def test_samples_under_their_standards_are_read_back(user):
    amounts = np.repeat([0, 200, 400, 600], 2)
    readings = np.array([0.08, 0.09, 0.31, 0.29, 0.52, 0.53, 0.75, 0.73, 0.45, 0.2])
    columns = {
        "Sample": [*(f"Std {each}" for each in amounts), "Liver", "Lung"],
        "Conc": [*map(str, amounts), "", ""],
        "A562": readings,
        "Dilution": [*[1] * 8, 10, 5],
    }
    user.open(as_csv(columns))
    assert (user.analysis["y"], user.analysis["x"]) == ("A562", ["Conc"])
    shown = user.edit("predicting", "no x").view("predict")
    intercept, slope = least_squares(readings[:8], amounts)
    assert [row[0] for row in shown["predictions"]["rows"]] == ["Liver", "Lung"]
    expected = (readings[8:] - intercept) / slope
    assert figures(shown["predictions"], "Conc") == pytest.approx(expected, abs=0.06)
    assert "dilution" in shown["content"]["notes"][-1]["text"]


def test_a_gap_in_an_ordinary_table_unticks_nothing(user):
    user.open(shop(Staff=[*STAFF[:-1].astype(str), ""]))
    assert all(each["ticked"] for each in user.described["form"]["x"])


def test_a_dash_is_explained(user):
    user.open(shop()).edit("typed", [{"Region": "Mars"}])
    assert any("dash" in each for each in user.view("predict")["predictions"]["remarks"])


@pytest.mark.parametrize("last", ["013", "Late one"])
def test_samples_keep_their_zeros_and_one_with_no_reading_keeps_its_row(user, last):
    standards = "".join(f"{at},{at},{2 * at + at % 2 / 10}\n" for at in range(1, 7))
    user.open(f"Id,Dose,Signal\n{standards}007,,5\n008,,7\n{last},,\n")
    user.edit("y", "Signal").edit("x", ["Dose"]).edit("predicting", "no x")
    assert [row[0] for row in user.view("predict")["predictions"]["rows"]] == ["007", "008", last]
