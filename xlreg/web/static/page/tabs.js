// The tabs: for each, the inputs that it always shows, and what Python's answer adds to them.

import { drawTable } from "../result/tables.js";
import { callout, card, field, hint, more } from "./controls.js";
import { destinations, drawRepeating } from "./destinations.js";
import { button, byId, h } from "./dom.js";
import { newRows, secondFile } from "./new-rows.js";
import { platePicture } from "./plate.js";
import { drawPreview } from "./preview.js";

/** @import { Table } from "../result/content.js" */
/** @import { Child } from "./dom.js" */
/** @import { Actions, Audit, Described, View } from "./types.js" */

/** @type {Record<string, {label: string, inputs?: (described: Described, actions: Actions) => Child}>} */
const TABS = {
  plate: { label: "Plate", inputs: platePicture },
  result: { label: "Result" },
  data: { label: "Data", inputs: reading },
  compare: { label: "Compare", inputs: comparing },
  predict: { label: "Predict", inputs: newRows },
  test: { label: "Test", inputs: testing },
  save: { label: "Save", inputs: destinations },
  check: { label: "Check" },
};

/** @type {WeakMap<Table, string>} */
const ids = new WeakMap();

/** The tabs that have something to show. @param {Described} described */
export function tabsOf({ form, plate, isWorkbook }) {
  const ofTable = form ? ["result", "data", "compare", "predict", "test", "save"] : ["data"];
  const ofPlate = plate?.isMarked ? ["plate", "result", "save"] : ["plate"];
  return [...(plate ? ofPlate : ofTable), ...(isWorkbook ? ["check"] : [])];
}

/** @param {string[]} names @param {string} current @param {(name: string) => void} open */
export function tabButtons(names, current, open) {
  return names.map((name, at) => {
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      const next = names.at(to) ?? names[0];
      byId(`tab-${next}`).focus();
      open(next);
    }
    const state = { ariaSelected: `${name === current}`, tabIndex: name === current ? 0 : -1 };
    const tab = { id: `tab-${name}`, role: "tab", onkeydown, ...state };
    return button(TABS[name].label, () => open(name), tab);
  });
}

/** @param {string} tab @param {Described} described @param {Actions} actions */
export function inputsOf(tab, described, actions) {
  const { leftOut } = described;
  const inputs = TABS[tab].inputs?.(described, actions);
  return [
    leftOut && tab !== "check" && callout(leftOut, "plain", actions.send),
    inputs && h("div", { id: `inputs-${tab}` }, inputs),
  ];
}

/** All but a result's own content. @param {View} view @param {Actions} actions */
export function drawView({ problem, preview, predictions, score, repeating, audit }, actions) {
  const [said, ...notes] = score?.notes ?? [];
  return [
    problem && Object.assign(callout(problem, "warn", actions.send), { id: "problem" }),
    preview && drawPreview(preview, actions),
    predictions && card("", table(predictions)),
    score &&
      card("", h("p", { className: "finding" }, said), table(score.table), ...notes.map(hint)),
    ...(repeating ? drawRepeating(repeating, actions) : []),
    audit && drawAudit(audit),
  ];
}

/** @param {Described} described @param {Actions} actions */
function reading({ source }, { send }) {
  return card("", more("How to read it", source, send));
}

/** @param {Described} described @param {Actions} actions */
function comparing({ form }, { send }) {
  const text = "Each model predicts rows that it has not seen. Press one’s name to use it.";
  const fields = form?.compare.map((each) => field(each, send)) ?? [];
  return card(
    "",
    h("div", { className: "fields" }, h("p", { className: "wide" }, text), ...fields),
  );
}

/** @param {Described} described @param {Actions} actions */
function testing({ analysis, form }, actions) {
  const wanted = "You can also drop or paste it here.";
  return card(
    "Test the model on other rows",
    h("p", {}, `Give a second table with the same headings, including ${form?.y.value}.`),
    secondFile(analysis.test_file, "test file", wanted, actions),
  );
}

/** Its own id has it replaced whole, since its buttons hold on to their own rows. @param {Table} shown */
function table(shown) {
  if (!ids.has(shown)) ids.set(shown, crypto.randomUUID());
  return h("div", { id: ids.get(shown), className: "result" }, drawTable(shown, {}));
}

/** @param {Audit} audit */
function drawAudit({ verdict, remarks, entries }) {
  const items = entries.map(({ status, tone, place, formula, detail }) =>
    h(
      "li",
      {},
      h("span", { className: `badge ${tone}` }, status),
      h(
        "div",
        {},
        h("b", {}, place),
        " ",
        formula && h("code", {}, formula),
        detail && h("p", {}, detail),
      ),
    ),
  );
  return card(verdict, ...remarks.map(hint), h("ul", { className: "audit" }, ...items));
}
