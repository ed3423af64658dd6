// Draws the controls and the messages that Python describes. It knows no option by name.

import { button, fieldOf, h } from "./dom.js";

/** @import { Answer, Control, Message, Send } from "./types.js" */

/** A control with its label, and its help on demand. @param {Control} control @param {Send} send */
export function field(control, send) {
  const { label, help, manual, note, isChanged } = control;
  const id = idOf(control);
  const link = manual && h("a", { href: manual, target: "_blank" }, "More in the manual");
  const about = h("p", {}, help, " ", link);
  const isGroup = control.widget === "checks" || control.widget === "order";
  return h(
    "div",
    { id: `${id}-field`, className: isChanged ? "field changed" : "field" },
    isGroup ? h("span", { className: "label" }, label) : h("label", { htmlFor: id }, label),
    help && h("details", {}, h("summary", { ariaLabel: `About ${label}` }, "?"), about),
    Object.assign(widget(control, send), { id }),
    note && h("p", { className: "hint" }, note),
  );
}

/** @param {Control[]} controls @param {Send} send */
export function fields(controls, send) {
  return h("div", { className: "fields" }, ...controls.map((each) => field(each, send)));
}

/** Controls that are folded away. @param {string} title @param {Control[]} controls @param {Send} send */
export function more(title, controls, send) {
  const changed = controls.filter((control) => control.isChanged).length;
  const count = changed > 0 && h("span", { className: "badge" }, `${changed} set`);
  const summary = h("summary", {}, title, count);
  return h("details", { className: "more" }, summary, fields(controls, send));
}

/** A control whose place says what it is for. @param {Control} control @param {Send} send */
export function bare(control, send) {
  return Object.assign(widget(control, send), { ariaLabel: control.label });
}

/** @param {Control} control */
function idOf({ label, edit }) {
  return [label, ...edit].join().replace(/\s/g, "%20");
}

/** @param {Control} control @param {Send} send @returns {HTMLElement} */
function widget({ widget, label, value, edit, choices = [], hint = "" }, send) {
  const set = (/** @type {string} */ text) => send(...edit, text);
  const onchange = (/** @type {Event} */ event) => set(fieldOf(event).value);
  const group = { role: "group", ariaLabel: label };
  if (widget === "select") return select(choices, { value: String(value), onchange });
  if (widget === "checks") return h("div", group, ...checks(choices, [value].flat(), set));
  if (widget === "order") return h("div", group, ...order(choices, set));
  return textBox(String(value), { placeholder: hint, onchange });
}

/** @param {[string, string][]} choices @param {Partial<HTMLSelectElement>} properties */
export function select(choices, properties) {
  return h("select", properties, ...choices.map(([value, label]) => h("option", { value }, label)));
}

/** @param {string} value @param {Partial<HTMLInputElement>} properties */
export function textBox(value, properties) {
  const box = h("input", { defaultValue: value, autocomplete: "off", ...properties });
  // Once it is sent it is no longer being typed, so a reply may correct it.
  box.addEventListener("change", () => (box.defaultValue = box.value));
  return Object.assign(box, { spellcheck: false });
}

/** @param {[string, string][]} choices @param {string[]} ticked @param {(text: string) => void} set */
function checks(choices, ticked, set) {
  /** @param {Event} event */
  function onchange(event) {
    const boxes = fieldOf(event).closest("[role=group]")?.querySelectorAll("input") ?? [];
    set([...boxes].flatMap((box) => (box.checked ? [box.value] : [])).join(", "));
  }
  return choices.map(([value, label]) => {
    const box = h("input", { type: "checkbox", value, checked: ticked.includes(value), onchange });
    return h("label", { className: "check" }, box, label);
  });
}

/** Nothing is sent until the whole order is right. @param {[string, string][]} choices @param {(text: string) => void} set */
function order(choices, set) {
  /** @param {Event} event */
  function raise(event) {
    const item = fieldOf(event).closest("li");
    if (item?.previousSibling) item.after(item.previousSibling);
  }
  /** @param {Event} event */
  function use(event) {
    const raisers = fieldOf(event).parentElement?.querySelector("ol")?.querySelectorAll("button");
    set([...(raisers ?? [])].map(({ value }) => value).join(", "));
  }
  const items = choices.map(([value, label]) => {
    const up = button("↑", raise, { value, ariaLabel: `Move ${label} up` });
    return h("li", {}, h("span", {}, label), up);
  });
  return [
    hint("The lowest comes first."),
    h("ol", { className: "order" }, ...items),
    button("Use this order", use, { className: "primary" }),
  ];
}

/** @param {Answer[]} answers @param {Send} send */
export function answerButtons(answers, send) {
  return answers.map(({ label, edit }) => button(label, () => send(...edit)));
}

/**
 * A sentence, and the ways on from it.
 * @param {Message} message @param {string} tone @param {Send} send @param {HTMLElement[]} others
 */
export function callout({ text, answers, controls = [] }, tone, send, ...others) {
  const buttons = [...answerButtons(answers, send), ...others];
  const row = buttons.length > 0 && h("div", { className: "row" }, ...buttons);
  return h(
    "div",
    { className: `callout ${tone}` },
    h("p", {}, text),
    ...controls.map((each) => bare(each, send)),
    row,
  );
}

/** @param {string} title @param {import("./dom.js").Child[]} children */
export function card(title, ...children) {
  return h("section", { className: "card" }, title && h("h2", {}, title), ...children);
}

/** @param {string} text */
export function hint(text) {
  return h("p", { className: "hint" }, text);
}
