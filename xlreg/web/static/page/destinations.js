// Where a result can go, and the formula and the command that repeat it.

import { card, hint } from "./controls.js";
import { button, fieldOf, h } from "./dom.js";

/** @import { Actions, Adding, Described, Line, Repeating } from "./types.js" */

// Each file's name and title, what it holds, and what it holds for a plate if that differs.
const FILES = [
  [
    "report.xlsx",
    "Excel report",
    "Findings, charts, every row, and a calculator",
    "Findings, the curve, every sample, and the plate",
  ],
  ["report.html", "Web page", "One file to send or print, which opens offline"],
  [
    "analysis.json",
    "The analysis",
    "These settings, to use on next month’s table",
    "This layout, to use on next week’s plate",
  ],
];
let shell = navigator.userAgent.includes("Windows") ? "powershell" : "posix";
const chosen = { live: true, ranked: false };

/** @param {Described} described @param {Actions} actions */
export function destinations({ adding, plate }, { download, add }) {
  const tiles = FILES.map(([name, title, ofTable, ofPlate = ofTable]) => {
    const tile = { className: "tile", onclick: () => download(name) };
    return h("button", tile, h("b", {}, title), " ", h("span", {}, plate ? ofPlate : ofTable));
  });
  const files = card("Download", h("div", { className: "tiles" }, ...tiles));
  return adding ? h("div", {}, toWorkbook(adding, add, Boolean(plate)), files) : files;
}

/** @param {Adding} adding @param {Actions["add"]} add @param {boolean} isPlate */
function toWorkbook({ canBeLive, canRank }, add, isPlate) {
  const why = isPlate ? "" : ", since this add-in has no formulas on a Mac";
  /** @param {boolean} live @param {string} label @param {string} text */
  function kind(live, label, text) {
    const onchange = () => (chosen.live = live);
    const box = h("input", { type: "radio", name: "live", checked: chosen.live === live, onchange });
    return h("label", { className: "check" }, box, h("span", {}, h("b", {}, label), text));
  }
  const kinds = h(
    "div",
    { role: "radiogroup", ariaLabel: "What its cells hold" },
    kind(true, "Live formulas", " follow your table, and need the add-in."),
    kind(false, "Values", " stay as they are, and anyone can read them."),
  );
  const ranking = h("input", { type: "checkbox", checked: chosen.ranked });
  ranking.onchange = (event) => (chosen.ranked = fieldOf(event).checked);
  const onclick = () => add({ live: canBeLive && chosen.live, ranked: canRank && chosen.ranked });
  return card(
    "Put the report in your workbook",
    canBeLive ? kinds : hint(`The report holds values${why}.`),
    canRank && h("label", { className: "check" }, ranking, "Rank rows by their predictions"),
    h(
      "div",
      { className: "row" },
      button("Add to workbook", onclick, { className: "primary" }),
      hint("It goes on new sheets, and changes none of your cells."),
    ),
  );
}

/** @param {string} name @param {Uint8Array<ArrayBuffer>} content */
export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Repeating} repeating @param {Actions} actions */
export function drawRepeating(
  { holds, formula, formulaRemark, commands, commandRemark },
  { redraw },
) {
  const shells = commands.map((each) => {
    const choose = () => {
      shell = each.shell;
      redraw();
    };
    return button(each.label, choose, { ariaPressed: `${each.shell === shell}` });
  });
  return [
    holds && h("p", { id: "holds", className: "callout" }, holds),
    card("Repeat it in a spreadsheet", ...copyable(formula, "formula", formulaRemark)),
    commands.length > 0 &&
      card(
        "Repeat it with a command",
        h("div", { className: "segments", role: "group", ariaLabel: "Your terminal" }, ...shells),
        ...copyable(commands.find((each) => each.shell === shell) ?? {}, "command", commandRemark),
      ),
  ];
}

/** @param {Line} line @param {string} noun @param {string} remark */
function copyable({ text, why = "" }, noun, remark) {
  if (!text) return [h("p", {}, why)];
  const copy = h("button", { type: "button", ariaLabel: `Copy the ${noun}` }, "Copy");
  copy.onclick = async (event) => {
    const pressed = fieldOf(event);
    try {
      await navigator.clipboard.writeText(text);
      pressed.textContent = "Copied";
    } catch {
      // The browser keeps its clipboard closed, so the user must do the copying.
      getSelection()?.selectAllChildren(pressed.previousSibling ?? pressed);
      pressed.textContent = "Press Ctrl+C";
    }
  };
  return [h("div", { className: "code" }, h("code", {}, text), copy), hint(remark)];
}
