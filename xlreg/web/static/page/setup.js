// The panel that says what to explain, with what, and by which model.

import { answerButtons, bare, field, fields, hint, more, select } from "./controls.js";
import { button, fieldOf, h } from "./dom.js";
import { plateSetup } from "./plate.js";

/** @import { Actions, Column, Described, Form, Send } from "./types.js" */

// With more columns than this, a box finds them by name.
const MANY = 12;
// What the panel shows is no part of the analysis.
const shown = { search: "", isOpen: false, isAdding: false };

/** @param {Described} described @param {Actions} actions */
export function setup({ form, sheet, plate }, actions) {
  if (plate) return plateSetup(plate, actions);
  const { send, redraw } = actions;
  const sheets = sheet && h("div", { id: "sheets", className: "part" }, field(sheet, send));
  if (!form) return [sheets];
  const ticked = form.x.filter((column) => column.ticked).map((column) => column.name);

  // On a narrow page the panel folds into this line.
  const toggle = h(
    "button",
    { type: "button", className: "fold", ariaExpanded: `${shown.isOpen}` },
    h("span", {}, "Explain ", h("b", {}, `${form.y.value}`), ` with ${ticked.join(", ") || "…"}`),
    h("em", {}, shown.isOpen ? "Done" : "Change"),
  );
  toggle.onclick = () => {
    shown.isOpen = !shown.isOpen;
    redraw();
  };
  return [
    toggle,
    h(
      "div",
      { className: "folded" },
      sheets,
      h("div", { className: "part" }, field(form.y, send), moreY(form, send), columns(form, actions)),
      h("div", { className: "part" }, field(form.model, send), fields(form.basic, send)),
      h("div", { className: "part" }, more("More settings", form.advanced, send)),
    ),
  ];
}

/** @param {Form} form @param {Send} send */
function moreY({ moreY, allY, yColumns }, send) {
  if (!moreY.length) return false;
  const folded = more("Explain several columns", moreY, send);
  folded.append(...answerButtons(allY, send));
  return h("div", { id: "more-y" }, folded, fields(yColumns, send));
}

/** @param {Form} form @param {Actions} actions */
function columns(form, actions) {
  const { send, redraw } = actions;
  const search = form.x.length > MANY ? shown.search.toLowerCase() : "";
  const found = form.x.filter(({ name }) => name.toLowerCase().includes(search));
  const others = form.x.filter((each) => each.ticked && !found.includes(each));
  const tick = (/** @type {Column[]} */ all) => () =>
    send(
      "x",
      all.map(({ name }) => name),
    );
  const finder = h("input", { type: "search", ariaLabel: "Find a column", value: shown.search });
  finder.placeholder = "Find a column";
  finder.oninput = (event) => {
    shown.search = fieldOf(event).value;
    redraw();
  };
  const all = [
    button("All", tick([...others, ...found]), { className: "link", ariaLabel: "Tick all" }),
    button("None", tick(others), { className: "link", ariaLabel: "Tick none" }),
  ];
  return h(
    "div",
    { className: "field", role: "group", ariaLabel: "With" },
    h("span", { className: "label" }, "With"),
    form.x.length > 2 && h("span", { className: "row" }, ...all),
    form.x.length > MANY && finder,
    h("ul", { className: "columns" }, ...found.map((each) => column(each, send))),
    products(form, actions),
  );
}

/** @param {Column} column @param {Send} send */
function column({ name, kind, ticked, role, shape }, send) {
  const box = h("input", { type: "checkbox", checked: ticked, disabled: Boolean(role) });
  box.onchange = (event) => send("tick", name, fieldOf(event).checked);
  return h(
    "li",
    {},
    h("label", { className: "check" }, box, name),
    shape ? bare(shape, send) : h("span", { className: "hint" }, role || kind),
  );
}

/** @param {Form} form @param {Actions} actions */
function products({ products, factors }, { send, redraw }) {
  const chips = products.map(({ label, edit }) =>
    button(label, () => send(...edit), { className: "chip", ariaLabel: `Remove ${label}` }),
  );
  const toggle = () => {
    shown.isAdding = !shown.isAdding;
    redraw();
  };
  const choices = factors.map((name) => /** @type {[string, string]} */ ([name, name]));
  const adder = h(
    "form",
    { className: "product" },
    hint("The effect of"),
    select(choices, { ariaLabel: "The effect of", value: factors[0] }),
    hint("depends on"),
    select(choices, { ariaLabel: "Depends on", value: factors[1] }),
    h("button", { className: "primary" }, "Add"),
  );
  adder.onsubmit = (event) => {
    event.preventDefault();
    send("product", ...[...fieldOf(event).querySelectorAll("select")].map(({ value }) => value));
    toggle();
  };
  const opener = { id: "add-product", className: "link", ariaExpanded: `${shown.isAdding}` };
  return h(
    "div",
    { className: "products" },
    ...chips,
    factors.length > 0 && button("Let one effect depend on another", toggle, opener),
    factors.length > 0 && shown.isAdding && adder,
  );
}
