// The picture of a plate, on which wells are selected, and the tools that mark them.

import { card, fields, hint, select } from "./controls.js";
import { button, byId, fieldOf, h } from "./dom.js";

/** @import { Actions, Control, Described, Plate, Well } from "./types.js" */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, string>} */
const KEYS = { b: "blanks", B: "blanks", Delete: "unused", Backspace: "unused" };
// Neither the selection nor what is typed is a part of the analysis until it marks some wells.
const selection = { from: [0, 0], to: [0, 0], isDragging: false };
/** @type {Record<string, string>} */
const typed = {};

addEventListener("pointerup", () => (selection.isDragging = false));

/** @param {Plate} plate @param {Actions} actions */
export function plateSetup({ controls }, { send }) {
  return [h("div", { id: "plate-setup", className: "part" }, fields(controls, send))];
}

/** @param {Described} described @param {Actions} actions */
export function platePicture({ plate }, actions) {
  if (!plate) return null;
  const last = [plate.wells.length - 1, plate.wells[0].length - 1];
  /** @param {number[]} well */
  const within = (well) => well.map((at, side) => Math.max(0, Math.min(at, last[side])));
  Object.assign(selection, { from: within(selection.from), to: within(selection.to) });

  /** @param {string} kind */
  function mark(kind) {
    actions.send("mark", kind, [...selection.from, ...selection.to], { ...typed });
    focusWell();
  }
  const tools = Object.entries(plate.marks).map(([kind, { label, fields }]) => {
    const form = h("form", {}, ...fields.map(toolField), h("button", {}, label));
    form.onsubmit = (event) => {
      event.preventDefault();
      mark(kind);
    };
    return form;
  });
  const plain = [
    button("Mark blanks", () => mark("blanks")),
    button("Clear", () => mark("unused")),
    plate.isMarked &&
      button("See the result", () => actions.open("result"), { className: "primary" }),
  ];
  return card(
    "",
    hint("Drag over wells, or use the arrow keys with Shift. B marks blanks, and Delete clears."),
    h("div", { className: "plate-frame" }, grid(plate, mark, actions.redraw)),
    h("div", { className: "plate-row" }, ...plate.shared.map(toolField), ...plain),
    h("div", { className: "plate-tools" }, ...tools),
  );
}

/** @param {Plate} plate @param {(kind: string) => void} mark @param {() => void} redraw */
function grid({ wells, letters }, mark, redraw) {
  /** Drawing keeps a well's first pointer handlers, so these must not depend on the plate. */
  const move = (/** @type {number[]} */ to, /** @type {boolean} */ extend) => {
    Object.assign(selection, { to, from: extend ? selection.from : to });
    redraw();
    focusWell();
  };

  /** @param {Well} well @param {number} row @param {number} column */
  function cell({ kind, mark, dilution, reading, words }, row, column) {
    const { from, to } = selection;
    const isSelected = [row, column].every((at, side) => (at - from[side]) * (at - to[side]) <= 0);
    const made = h(
      "td",
      { id: `well-${row}-${column}`, className: kind, title: words },
      h("b", {}, mark),
      h("span", {}, reading),
      h("i", {}, dilution),
    );
    made.onpointerdown = (event) => {
      if (event.button) return;
      // A finger scrolls, so its second tap gives the other corner.
      const isOne = selection.from.join() === selection.to.join();
      selection.isDragging = event.pointerType !== "touch";
      move([row, column], event.shiftKey || (!selection.isDragging && isOne && hasFocus()));
    };
    made.onpointerenter = () => selection.isDragging && move([row, column], true);
    const tabIndex = row === to[0] && column === to[1] ? 0 : -1;
    return Object.assign(made, { ariaSelected: `${isSelected}`, tabIndex });
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    const isFar = ctrlKey || metaKey;
    if (key in ARROWS) {
      const steps = ARROWS[key].map((step) => step * (isFar ? wells[0].length : 1));
      move(selection.to.map((at, side) => at + steps[side]), shiftKey);
    } else if (key in KEYS && !isFar) mark(KEYS[key]);
    else return;
    event.preventDefault();
  }

  const numbers = wells[0].map((_, at) => h("th", { scope: "col" }, `${at + 1}`));
  const rows = wells.map((own, row) => {
    const cells = own.map((well, column) => cell(well, row, column));
    return h("tr", {}, h("th", { scope: "row" }, letters[row]), ...cells);
  });
  const table = { role: "grid", ariaLabel: "The plate", ariaMultiSelectable: "true", onkeydown };
  const head = h("tr", {}, h("th", { ariaLabel: "Row" }), ...numbers);
  const className = wells.length > 8 ? "plate dense" : "plate";
  return h("table", { ...table, className }, h("tbody", {}, head, ...rows));
}

function focusWell() {
  byId(`well-${selection.to.join("-")}`).focus();
}

function hasFocus() {
  return Boolean(document.activeElement?.closest(".plate"));
}

/** A field that sends nothing, and only keeps what is typed. @param {Control} control */
function toolField({ widget, label, value, edit, choices = [], hint = "" }) {
  const name = String(edit[0]);
  const oninput = (/** @type {Event} */ event) => (typed[name] = fieldOf(event).value);
  const common = { id: `tool-${name}`, value: (typed[name] ??= String(value)), oninput };
  const box = { ...common, placeholder: hint, spellcheck: false };
  // A pasted column of names is no new table.
  const onpaste = (/** @type {Event} */ event) => event.stopPropagation();
  const input =
    widget === "select"
      ? select(choices, common)
      : widget === "lines"
        ? h("textarea", { ...box, rows: 4, onpaste })
        : h("input", { ...box, autocomplete: "off" });
  return h("div", { className: "field" }, h("label", { htmlFor: common.id }, label), input);
}
