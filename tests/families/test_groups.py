"""by=, against statsmodels and against each group's rows fitted alone."""

import calendar

import numpy as np
import pytest
import statsmodels.formula.api as smf

import xlreg
from tests.families.sales import NA, NUM, VALUE, cells, sales, section, with_gaps
from tests.grids import explained, row_named, why_refused

FRAME, LEVELS = sales(2), ("East", "North", "West")
Y, X = cells(FRAME, "Sales"), cells(FRAME, "Region", "Price")


@pytest.mark.parametrize("const", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_each_group_has_its_own_block_and_the_slopes_are_tested(weighted, const):
    frame = with_gaps(FRAME, "Sales", "Price", "Region")
    used = frame.dropna().assign(w=lambda each: each.w if weighted else 1.0)
    y, x, given = (
        cells(frame, "Sales"),
        cells(frame, "Price", "Region"),
        cells(frame, "w") if weighted else None,
    )
    ours = xlreg.REG_LINEST(y, x, const, True, "by=Region", given)
    for top, level in zip(range(0, 15, 5), LEVELS, strict=True):
        own = used[used.Region == level]
        theirs = smf.wls(f"Sales ~ {int(const)} + Price", own, weights=own.w).fit()
        assert ours[top][: 1 + const] == pytest.approx(list(theirs.params[::-1]))
        assert ours[top + 1][: 1 + const] == pytest.approx(list(theirs.bse[::-1]))
        assert [row[2] for row in ours[top : top + 5]] == [level] * 5 and ours[top][3] == len(own)
    start = "Region" if const else "0"
    apart, shared = (
        smf.wls(f"Sales ~ {start} + {rest}", used, weights=used.w).fit()
        for rest in ("Price:Region", "Price")
    )
    f, p, df = apart.compare_f_test(shared)
    summary = xlreg.REG_SUMMARY(y, x, f"by=Region; const={const}", given)
    assert section(summary, "Test of the groups")["One slope for all"][:4] == pytest.approx(
        [f, df, apart.df_resid, p]
    )


def test_curves_in_dates_and_times_are_tested_as_if_they_began_at_0():
    frame = FRAME.assign(t=np.arange(len(FRAME)) % 25 / 32)
    apart, shared = (
        smf.ols(f"Sales ~ Region {sign} (t + I(t**2) + I(t**3))", frame).fit() for sign in "*+"
    )
    f, p, df = apart.compare_f_test(shared)
    x = cells(frame.assign(t=frame.t + 45_000), "t", "Region")
    tests = section(xlreg.REG_SUMMARY(Y, x, "by=Region; degree=3"), "Test of the groups")
    assert tests["One slope for all"][:4] == pytest.approx([f, df, apart.df_resid, p])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Sales", "transform=log; terms=LN(Price); interval=prediction"),
        ("Sales", "degree=2; weighting=1/y; interval=prediction"),
        ("Sales", "method=robust; interval=confidence"),
        ("Sales", "method=lasso"),
        ("Sales", "curve=power; weighting=1/x; interval=prediction"),
        ("Sales", "model=tree; interval=prediction"),
        ("Sales", "model=tree; output=leaf"),
        ("Sales", "model=forest; trees=2"),
        ("Sold", "model=logit; interval=confidence"),
        ("Orders", "model=poisson; interval=prediction"),
    ],
)
def test_a_prediction_is_that_of_the_group_alone(name, options):
    new = [[level, 9.5 + at] for at, level in enumerate(LEVELS[::-1])]
    y = cells(FRAME, name)
    *ours, unknown = xlreg.REG_PREDICT(y, X, [*new, ["South", 10]], f"by=Region; {options}")
    for (level, price), row in zip(new, ours, strict=True):
        own = FRAME[FRAME.Region == level]
        assert row == pytest.approx(
            xlreg.REG_PREDICT(cells(own, name), cells(own, "Price"), price, options)[0]
        )
    assert unknown[0] == NA
    model = options.partition("interval")[0].partition("output")[0]
    for view in (xlreg.REG_SUMMARY, xlreg.REG_RESIDUALS, xlreg.REG_EFFECTS, xlreg.REG_EXPLAIN):
        assert len(view(y, X, f"by=Region; {model}")) > 2


def test_a_typed_equation_may_call_a_parameter_ec50():
    doses, drugs = np.tile([0.1, 0.3, 1, 3, 10, 30], 2), np.repeat(["A", "B"], 6)
    y = 9 * doses / (np.repeat([1, 3], 6) + doses)
    x = [["Dose", "Drug"], *zip(doses.tolist(), drugs.tolist(), strict=True)]
    summary = xlreg.REG_SUMMARY([["y"], *zip(y.tolist())], x, "curve=top*x/(EC50+x); by=Drug")
    found = [row_named(summary, name)[0] for name in ("Drug", "A", "B")]
    assert found == ["EC50", pytest.approx(1), pytest.approx(3)]


def test_a_group_with_no_answer_has_errors_in_its_own_block_only():
    frame = FRAME.assign(Sold=np.where(FRAME.Region == "North", FRAME.Price > 10, FRAME.Sold) * 1.0)
    y = cells(frame, "Sold")
    east, north, west = xlreg.REG_LOGIT(y, X, True, False, "by=Region")
    assert north == [NUM, NUM, "North", 32]
    theirs = smf.logit("Sold ~ Price", frame[frame.Region == "West"]).fit(disp=0)
    assert west[:2] == pytest.approx(list(theirs.params[::-1])) and east[2] == "East"
    assert "There is no fit for Region = North. The outcomes are separated" in explained(
        y, X, "model=logit; by=Region"
    )
    assert xlreg.REG_PREDICT(y, X, [["North", 10]], "model=logit; by=Region") == [[NUM]]


@pytest.mark.parametrize("terms", ["", "; terms=Price, Promo"])
@pytest.mark.parametrize("lacking", ["no", "yes"])
def test_a_level_that_a_group_never_had_is_not_predicted(lacking, terms):
    frame = FRAME[(FRAME.Region != "East") | (FRAME.Promo != lacking)]
    new = [[level, 10, lacking] for level in ("East", "West")]
    y, x = cells(frame, "Sales"), cells(frame, "Region", "Price", "Promo")
    east, west = xlreg.REG_PREDICT(y, x, new, f"by=Region{terms}")
    assert east == [NUM] and 3000 < west[0] < 7000


def test_readings_are_read_off_their_own_groups_line():
    ours = xlreg.REG_INVERSE(Y, X, [[4200, "West"], [4000, "East"]], "by=Region")
    for row, level, reading in zip(ours, ("West", "East"), (4200, 4000), strict=True):
        a, b = smf.ols("Sales ~ Price", FRAME[FRAME.Region == level]).fit().params
        assert row[0] == pytest.approx((reading - a) / b)
    assert xlreg.REG_INVERSE(Y, X, 4200, "by=Region") == [[xlreg.CellError("#REF!")]]


def test_numbers_can_name_groups_and_each_calibration_stands_apart():
    frame = FRAME.assign(Plate=np.resize([1.0, 2.0], len(FRAME)))
    rows = xlreg.REG_CALIBRATION(Y, cells(frame, "Price", "Plate"), "by=2")
    assert [row[0][:9] for row in rows if str(row[0]).startswith("Plate")] == [
        "Plate = 1",
        "Plate = 2",
    ]


def test_the_findings_say_whether_slopes_differ():
    frame = FRAME.assign(
        y=FRAME.Price * FRAME.Region.map({"East": 1, "North": 2, "West": 4}) + FRAME.w
    )
    said = explained(cells(frame, "y"), X, "by=Region")
    assert "The slopes differ from one Region to another by more than chance (p < 0.0001)." in said
    assert (
        "for Region = East: each extra unit of Price goes with" in said
        and "for Region = West" in said
    )
    best = next(row for row in xlreg.REG_COMPARE(cells(frame, "y"), X, "by=Region")[1:] if row[4])
    assert best[0] == "Line" and best[1] == pytest.approx(FRAME.w.std(), rel=0.15)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("by=Region, Price", "by names one column"),
        ("by=Area", 'by lists "Area", which is no column'),
        ("by=Region; baseline=West", 'baseline names "West", which is no level'),
    ],
)
def test_by_names_one_column(options, reason):
    assert f"{VALUE} {reason}" in why_refused(xlreg.REG_LINEST, Y, X, True, False, options)


def test_classes_are_fitted_by_group():
    y, x = cells(FRAME, "Region"), cells(FRAME, "Promo", "Price")
    own = FRAME[FRAME.Promo == "yes"].assign(code=lambda each: each.Region.map(LEVELS.index))
    theirs = smf.mnlogit("code ~ Price", own).fit(disp=0).predict({"Price": [9.0]})
    [ours] = xlreg.REG_PREDICT(y, x, [["yes", 9]], "model=multinomial; by=Promo")
    assert ours == pytest.approx(theirs.to_numpy()[0])
    rows = xlreg.REG_MULTINOMIAL(y, x, True, False, "by=Promo")
    assert [(row[2], row[4]) for row in rows] == [(a, b) for a in ("no", "yes") for b in LEVELS[1:]]


@pytest.mark.parametrize("terms", ["", "; terms=Price, Region, Price*Region"])
def test_a_group_without_the_baseline_is_not_said_to_compare_with_it(terms):
    frame = FRAME[(FRAME.Promo == "no") | (FRAME.Region != "East")]
    y, x = cells(frame, "Sales"), cells(frame, "Price", "Region", "Promo")
    options = f"by=Promo; transform=log{terms}"
    summary = " ".join(str(row[0]) for row in xlreg.REG_SUMMARY(y, x, options))
    whole, lacking = summary.split("Promo = yes:")
    assert "against East" in whole or "where Region = East" in whole
    assert "against East" not in lacking and "where Region = East" not in lacking
    assert "No row has Region = East" in lacking and "No row has" not in whole
    assert "For Promo = yes: No row has Region = East" in explained(y, x, options)
    assert "No row has" not in explained(y, x, f"{options}; baseline=West")


def test_a_month_that_a_group_never_had_is_not_predicted_from_a_product():
    frame = FRAME[(FRAME.Promo == "no") | (FRAME.month != 3)]
    y, x = cells(frame, "Sales"), cells(frame, "Price", "Date", "Promo")
    new = [[10, 45000, "yes"], [10, 45000, "no"]]
    lacking, whole = xlreg.REG_PREDICT(y, x, new, "by=Promo; terms=Price, Price*MONTH(Date)")
    theirs = smf.ols("Sales ~ Price:C(month)", frame[frame.Promo == "no"]).fit()
    assert lacking == [NUM]
    assert whole == pytest.approx(list(theirs.predict(FRAME[:1].assign(Price=10, month=3))))


def test_periods_in_digits_name_their_groups_as_they_stand():
    periods = [202401.0 + at for at in range(6)]
    x = cells(FRAME.assign(Period=np.resize(periods, len(FRAME))), "Price", "Period")
    assert [row[2] for row in xlreg.REG_LINEST(Y, x, True, False, "by=Period")] == periods


def test_a_group_with_no_line_does_not_stop_the_others_being_read():
    frame = FRAME.assign(Price=FRAME.Price.where(FRAME.Region != "East", 10.0))
    x = cells(frame, "Region", "Price")
    east, west = xlreg.REG_INVERSE(Y, x, [[4000, "East"], [4200, "West"]], "by=Region")
    a, b = smf.ols("Sales ~ Price", frame[frame.Region == "West"]).fit().params
    assert east == [NA] * 3 and west[0] == pytest.approx((4200 - a) / b)
    for view in (xlreg.REG_CALIBRATION, xlreg.REG_WORKING):
        said = " ".join(str(row[0]) for row in view(Y, x, "by=Region"))
        assert said.startswith("Region = East x is the same") and "Region = West:" in said


def test_a_group_with_no_fit_keeps_a_block_for_each_class():
    frame = FRAME[(FRAME.Promo == "yes") | (FRAME.Region != "West")]
    y, x = cells(frame, "Region"), cells(frame, "Promo", "Price")
    rows = xlreg.REG_MULTINOMIAL(y, x, True, False, "by=Promo")
    assert [(row[2], row[4]) for row in rows] == [(a, b) for a in ("no", "yes") for b in LEVELS[1:]]
    assert rows[0][:2] == rows[1][:2] == [NUM, NUM]


def test_a_tree_is_worked_on_the_levels_that_its_group_has():
    frame = FRAME[(FRAME.Promo == "yes") | (FRAME.Region != "East")]
    y, x = cells(frame, "Sales"), cells(frame, "Promo", "Region")
    rows = xlreg.REG_WORKING(y, x, "by=Promo; model=tree")
    top = next(at for at, row in enumerate(rows) if row[0] == "One branch for each level")
    means = frame[frame.Promo == "no"].groupby("Region").Sales.mean()
    assert [row[3] for row in rows[top + 1 : top + 3]] == pytest.approx(list(means))


def test_a_new_row_is_outside_the_data_of_its_own_group():
    frame = FRAME.assign(Price=FRAME.Price + 10 * (FRAME.Region == "West"))
    new = [[level, price] for price in (10, 20) for level in ("East", "West")]
    ours = xlreg.REG_PREDICT(Y, cells(frame, "Region", "Price"), new, "by=Region; output=outside")
    assert [bool(remark) for [remark] in ours] == [False, True, True, False]


def test_models_by_group_must_beat_each_groups_own_mean():
    frame = FRAME.assign(y=FRAME.w + 100 * (FRAME.Region == "West"))
    _, mean, *_ = xlreg.REG_COMPARE(cells(frame, "y"), X, "by=Region")
    assert mean[1] == pytest.approx(FRAME.w.std(), rel=0.1) and mean[4]


def test_a_series_for_each_group_is_compared_by_its_forecasts():
    frame = FRAME.assign(Date=np.repeat(FRAME.Date[:32].to_numpy(), 3), Region=LEVELS * 32)
    x = cells(frame, "Date", "Region")
    assert 'time folds, by "Date"' in explained(Y, x, "by=Region")
    assert "random folds" in explained(Y, x, "folds=auto")


@pytest.mark.parametrize("options", ["method=lasso", "method=ridge", "se=hac"])
def test_the_title_does_not_give_one_groups_choice_to_all(options):
    title = xlreg.REG_SUMMARY(Y, X, f"by=Region; {options}")[0][0]
    assert "for each Region" in title and not any(map(str.isdigit, title))


def test_a_groups_season_runs_between_months_that_it_had():
    frame = FRAME[(FRAME.Promo == "no") | FRAME.month.isin([3, 4, 5])]
    y, x = cells(frame, "Sales"), cells(frame, "Date", "Promo")
    ours = row_named(
        xlreg.REG_EFFECTS(y, x, "terms=MONTH(Date); by=Promo"), "Date (season), for yes"
    )
    means = frame[frame.Promo == "yes"].groupby("month").Sales.mean()
    months = [calendar.month_name[each] for each in (means.idxmin(), means.idxmax())]
    assert ours[:3] == [*months, pytest.approx(np.ptp(means))]


def test_a_difference_in_one_slope_is_not_put_down_to_another():
    frame = FRAME.assign(
        y=50 * FRAME.Price + FRAME.w * FRAME.Region.map({"East": 1, "North": 5, "West": 9})
    )
    frame["y"] += np.random.default_rng(0).normal(0, 0.1, len(frame))
    said = explained(cells(frame, "y"), cells(frame, "Price", "w", "Region"), "by=Region")
    assert "The link with w differs from one Region to another" in said
    assert "for Region = West: each extra unit of w goes with about" in said
