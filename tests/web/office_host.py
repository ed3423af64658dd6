"""The add-in in Chromium, on Microsoft's own Office.js and dispatcher, with no Excel behind them.

This checks xlreg's side of the conversation. It says nothing of what Excel really sends.
"""

import json
import re
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

OFFICE_JS = Path(__file__).parents[2] / "node_modules" / "@microsoft" / "office-js" / "dist"
CDN = "https://appsforoffice.microsoft.com/lib/1/hosted/"
INVOKE, CANCEL = 1000, 1001
CANCELABLE, TAKES_ERRORS = 1, 4
# How the dispatcher numbers the error of a whole call.
ERRORS = {1: "#N/A", 5: "#DIV/0!", 6: "#NUM!", 7: "#VALUE!", 8: "#NULL!"}
EDITING_A_CELL = 5004


class ExcelError(Exception):
    """A stand-in workbook fails a request with this code."""


class OfficeHost:
    """Plays each request on `workbook`, whose members are named as Office.js names them."""

    def __init__(self, browser, site, workbook):
        if not OFFICE_JS.is_dir():
            pytest.skip("Office.js is absent: run npm install")
        self.workbook, self.results, self.faults, self.is_ready = workbook, {}, [], False
        # In place of an answer from the workbook: a failure's number, or "" for none at all.
        self.interference = None
        self.requests, self._ids, self._held = 0, count(1), None
        self._service = SimpleNamespace(
            SetInvocationArrayResults=lambda results: self.results.update(
                (each[0], each[1:]) for each in results
            ),
            _SetOsfControlContainerReadyForCustomFunctions=lambda: setattr(self, "is_ready", True),
            _GetEnabledFeatures=list,
            SetAppRuntimeState=lambda _: None,
            NotifyActionHandlerReady=lambda: None,
        )
        self.context = browser.new_context(viewport={"width": 320, "height": 800})
        self.context.set_default_timeout(60_000)
        self.context.add_init_script(path=Path(__file__).with_suffix(".js"))
        self.context.expose_function("answerRequest", self._answer)
        self.context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), self._serve_office_js)
        self.context.on("weberror", lambda fault: self.faults.append(str(fault.error)))
        self.context.on("console", lambda it: it.type == "error" and self.faults.append(it.text))
        self.page = self.context.new_page()
        self.page.goto(f"{site}office.html")
        self.wait_until(lambda: self.is_ready)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def start(self, name, arguments, cell, addresses):
        """Sends a call, and returns its number."""
        number = next(self._ids)
        self._send(INVOKE, [number, name, arguments, cell, CANCELABLE | TAKES_ERRORS, addresses])
        return number

    @contextmanager
    def together(self):
        """Sends the calls that are started meanwhile in one message."""
        self._held = held = []
        yield
        self._held = None
        self._post(held)

    def cancel(self, number):
        self._send(CANCEL, {"invocationId": number})

    def result(self, number):
        """The call's rows, with an error as {"error": code}, and the message of a failed call."""
        self.wait_until(lambda: number in self.results)
        succeeded, value, code, *_ = self.results.pop(number)
        if not succeeded:
            return [[{"error": ERRORS[code]}]], value
        return [[{"error": c["code"]} if type(c) is dict else c for c in row] for row in value], ""

    def wait_until(self, condition):
        for _ in range(6000):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise TimeoutError(self.faults)

    def _send(self, kind, message):
        entry = [1, kind, "", json.dumps(message)]
        if self._held is None:
            self._post([entry])
        else:
            self._held.append(entry)

    def _post(self, entries):
        self.page.evaluate("(entries) => { sendMessages(entries); }", json.dumps(entries))

    def _serve_office_js(self, route):
        file = OFFICE_JS / route.request.url.removeprefix(CDN)
        if route.request.url.startswith(CDN) and file.is_file():
            route.fulfill(path=file, content_type="text/javascript")
        else:
            self.faults.append(f"A request for {route.request.url}")
            route.abort()

    def _answer(self, text):
        request, self.requests = json.loads(text), self.requests + 1
        if self.interference is not None and "ExcelServices.CustomFunctions" not in text:
            return self.interference
        objects = {}

        def found(number):
            if number not in objects:
                objects[number] = self._object(request["ObjectPaths"][str(number)], found)
            return objects[number]

        try:
            results = [
                {"ActionId": action["Id"], "Value": _act(action, found)}
                for action in request["Actions"]
            ]
        except Exception as error:
            if not isinstance(error, ExcelError):
                self.faults.append(repr(error))
            return json.dumps({"Error": {"Code": str(error), "Message": str(error)}})
        return json.dumps({"Results": results}, default=lambda _: None)

    def _object(self, path, found):
        kind = path["ObjectPathType"]
        if kind in (1, 2):
            return self.workbook if kind == 1 else self._service
        parent = found(path["ParentObjectPathId"])
        member = getattr(parent, path["Name"] or "GetItem")
        return member if kind == 4 else member(*_arguments(path, found))


def _arguments(step, found):
    given = step.get("ArgumentInfo", {})
    values = given.get("Arguments") or []
    paths = given.get("ReferencedObjectPathIds") or [0] * len(values)
    return [found(path) if path else value for value, path in zip(values, paths, strict=True)]


def _act(action, found):
    """Makes an object (1), loads properties (2), calls a method (3) or sets a property (4)."""
    target = found(action["ObjectPathId"])
    match action["ActionType"]:
        case 3 if action["Name"] != "_KeepReference":
            return getattr(target, action["Name"])(*_arguments(action, found))
        case 4:
            return setattr(target, action["Name"], *_arguments(action, found))
        case 2 if target is not None:
            return _loaded(target, action["QueryInfo"]["Select"])
    return None if target is None else _loaded(target, [])


def _loaded(target, names):
    """With any Id, by which later requests find the object."""
    if names and hasattr(type(target), "GetCount"):
        names = [name.removeprefix("items/") for name in names]
        return {"_Items": [_loaded(each, names) for each in target.items]}
    names = [*(name[0].upper() + name[1:] for name in names), *["Id"] * hasattr(target, "Id")]
    return {name: getattr(target, name) for name in names}
