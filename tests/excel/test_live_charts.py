"""What a report's first page asks of a running Excel: whiskers, log axes, merges and the page."""

from types import SimpleNamespace

from xlwings import mac_dict

from tests.excel.test_on_mac import Reference, mac  # noqa: F401


def test_effects_lie_flat_with_whiskers_under_findings_that_wrap(user):
    rows = [["a", "b", "y"], *([at * 1.5, at * at % 7, at + at % 3] for at in range(1, 21))]
    user.excel.fill("A1", rows)
    assert user.press("linear", "y", on="A2") == ""
    chart, sheet = user.com.charts["Linear"][0].Chart, user.com.application.Worksheets("Linear")
    *kinds, more, less = chart.SeriesCollection()(1).ErrorBar.call_args.args
    assert kinds == [1, 1, -4114]
    assert more.Value[0][0] > 0 and less.Value[0][0] > 0
    assert (chart.Axes(1).ReversePlotOrder, chart.Axes(1).TickLabelPosition) == (True, -4134)
    assert sheet.Range("A4").MergeArea.Address == "$A$4:$G$4"
    assert sheet.Range("A4").Value.startswith("Each extra unit of a goes with")
    assert sheet.PageSetup.PrintArea.startswith("$A$1:$G$")


def test_doses_get_a_log_axis(user):
    rows = [["dose", "y"], *([3.0**at, at + at % 2 / 9] for at in range(8))]
    user.excel.fill("A1", rows)
    assert user.press("curve", "y; curve=logarithmic", on="A2") == ""
    assert user.com.charts["Curve"][0].Chart.Axes(1).ScaleType == -4133


def test_a_mac_is_sent_only_terms_that_excel_has(mac):  # noqa: F811
    sent, named = [], {}
    part, desktop = SimpleNamespace(api=Reference(sent)), mac.Mac(None)
    desktop.make_logarithmic(part)
    desktop.lower_labels(part)
    assert len(sent) == 2
    desktop.add_whiskers(SimpleNamespace(api=SimpleNamespace(error_bar=named.update)), part, part)
    [arguments] = (each[2] for each in mac_dict.commands if each[0] == "error_bar")
    assert list(named) == [name for name, _ in arguments]


def test_a_chart_stays_when_excel_refuses_the_format_of_its_axis(user):
    user.excel.fill("A1", [["x", "y"], *([at, at % 3 % 2] for at in range(12))])
    user.com.lacks.add("TickLabels")
    assert user.press("logistic", "y", on="A2") == ""
    assert user.charts("Logistic")[0].Axes(2).MaximumScale == 1


def test_each_group_has_its_name_under_its_points(user):
    rows = [["feed", "y"], *([("hay", "oats")[at % 2], at % 5 + 9 * (at % 2)] for at in range(12))]
    user.excel.fill("A1", rows)
    assert user.press("linear", "y", on="A2") == ""
    *_, hay, oats = user.com.charts["Linear"][0].Chart.SeriesCollection()
    assert (hay.Name, oats.Name, oats.DataLabels().ShowSeriesName) == ("hay", "oats", True)
