"""Each way of serving gives the numbers of `fit --json`, which other tests hold to oracles."""

import base64
import io
import json
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner

from tests.web.serving import choose, connected, redrawn
from xlreg.cli.main import xlreg
from xlreg.families import FAMILIES

WORKBOOKS = Path(__file__).parents[2] / "workbooks"
# A figure, alone or after its name, as in "Base rate 0.57".
FIGURE = re.compile(r"(?:Base rate )?(< 0.0001|-?\d[\d,.]*(E[+-]\d+)?)$")
CANCEL = """async (sent) => {
    const stop = new AbortController();
    const onProgress = (step) => /^Fitting/.test(step) && setTimeout(() => stop.abort(), 1000);
    const name = await ask(sent, null, { signal: stop.signal, onProgress }).catch((e) => e.name);
    ask({ ask: "hello" }).then(() => (window.isFree = name === "AbortError"));
}"""
ASK = """async ([sent, bytes]) => {
    const { message, content } = await ask(sent, bytes && Uint8Array.fromBase64(bytes));
    return [message, content?.toBase64()];
}"""


def trial(folder, count):
    """0 and 1 are numbers, classes and counts alike, so one table serves every family."""
    random = np.random.default_rng(3)
    # In even steps, so that a forecast can take it for time.
    dose, site = (
        random.permutation(count) * 4 / count,
        random.choice(["East", "North", "West"], count),
    )
    hit = random.uniform(size=count) < 0.1 + dose / 6 + 0.2 * (site == "West")
    rows = "".join(f"{a:.3f},{b},{c:d}\n" for a, b, c in zip(dose, site, hit, strict=True))
    (path := folder / "trial.csv").write_text(f"dose,site,hit\n{rows}")
    return path


def ask(page, kind, content=None, **more):
    sent = content and base64.b64encode(content).decode()
    message, content = page.evaluate(ASK, [{"ask": kind, **more}, sent])
    assert "problem" not in message
    return base64.b64decode(content) if content else message


def analysis_of(page, path):
    file = ask(page, "upload", path.read_bytes(), name=path.name)["file"]
    return ask(page, "edit", edits=[["file", file]])["analysis"]


def printed(*arguments):
    return json.loads(CliRunner().invoke(xlreg, ["fit", *map(str, arguments), "--json"]).stdout)


def figures(rows):
    return [cell for row in rows for cell in row if isinstance(cell, int | float)]


def assert_shown(content, summary):
    """Each figure of the summary is on the page, in its order, and right to its last digit."""
    # The effects and the numbers at risk are no part of the summary.
    others = {"From", "At risk at 0"}
    tables = (each for each in content["tables"] if others.isdisjoint(each.get("heading", ())))
    cells = (cell for each in tables for row in each["rows"] for cell in row[1:])
    shown = [
        found[1] for cell in cells for part in cell.split("; ") if (found := FIGURE.match(part))
    ]
    # The analysis of variance and the groups' means may follow it.
    wanted = figures(row[1:] for row in summary)
    for text, number in zip(shown[: len(wanted)], wanted, strict=True):
        if text == "< 0.0001":
            assert number < 0.0001
        else:
            figure = Decimal(text.replace(",", ""))
            assert abs(float(figure) - number) <= 0.51 * 10.0 ** figure.as_tuple().exponent


def test_every_family_gives_the_numbers_of_fit(page, address, tmp_path):
    data = trial(tmp_path, 400)
    analysis = analysis_of(connected(page, address), data) | {"y": "hit"}
    for family in FAMILIES:
        options = {"curve": "a+b*dose^2"} if family.third_argument else {}
        x = ["dose"] if options else ["dose", "site"]
        options |= {"event": "all"} if family.name == "cox" else {}
        flags = [f"--x={name}" for name in x] + [f"--options={k}={v}" for k, v in options.items()]
        summary = printed(data, "--y=hit", f"--model={family.name}", *flags)["summary"]
        own = analysis | {"model": family.name, "options": options, "x": x}
        assert_shown(ask(page, "view", name="result", analysis=own)["content"], summary)
        # A report holds every digit.
        report = io.BytesIO(ask(page, "download", name="report.xlsx", analysis=own))
        cells = figures(openpyxl.load_workbook(report)["Summary"].values)
        wanted = figures(summary)
        assert cells[: len(wanted)] == pytest.approx(wanted, rel=1e-7), family.name


def test_a_workbook_is_read_checked_and_reported(page, address):
    salary = WORKBOOKS / "salary.xlsx"
    analysis = analysis_of(connected(page, address), salary) | {"y": "salary"}
    report = ask(page, "download", name="report.html", analysis=analysis)
    assert printed(salary, "--y=salary")["findings"][0].encode() in report
    assert "match" in json.dumps(ask(page, "view", name="check", analysis=analysis))


def test_a_cancelled_forest_gives_way_to_a_fit_of_many_rows(page, address, tmp_path):
    # The square of this is past the 32 bits of numpy's default integer in a browser.
    data = trial(tmp_path, 50_000)
    analysis = analysis_of(connected(page, address), data) | {"y": "hit"}
    forest = {"model": "forest", "options": {"trees": "500"}}
    page.evaluate(CANCEL, {"ask": "view", "name": "result", "analysis": analysis | forest})
    # The forest would outlast this wait.
    page.wait_for_function("() => window.isFree")
    content = ask(page, "view", name="result", analysis=analysis | {"model": "logit"})["content"]
    assert_shown(content, printed(data, "--y=hit", "--model=logit")["summary"])


def test_the_page_itself_shows_the_findings_of_fit(page, address):
    page.goto(address)
    with redrawn(page):
        choose(page, WORKBOOKS / "staff.csv")
    findings = page.locator(".result-findings li > span").all_inner_texts()
    assert findings == printed(WORKBOOKS / "staff.csv", "--y=salary")["findings"]
