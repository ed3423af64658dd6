// The page: it sends each change to Python, and shows what comes back.

import { LostFile, cancel, greeting, instead, upload } from "./page/asking.js";
import { saveFile } from "./page/destinations.js";
import { button, byId, h, show } from "./page/dom.js";
import { Screen } from "./page/screen.js";
import { chooseFile, listenForFiles } from "./page/sources.js";
import { accept, roleOf, saveState, state, undo } from "./page/store.js";
import { tabsOf } from "./page/tabs.js";
import { preloadCharts } from "./result/plotly.js";

/** @import { Ask } from "./page/asking.js" */
/** @import { Actions, Described, Edit, FileRole } from "./page/types.js" */

const ONLY_THE_SHEET =
  "This page fits the table in your workbook. New rows go on the tab Predict or Test.";
// The first row that the tab Data shows.
let firstRow = 1;

/** @type {Actions} */
export const actions = {
  send: (...edit) => open(state.tab, edit),
  open,
  take,
  choose: (role) => chooseFile((file) => take(file, role)),
  undo() {
    undo();
    open(state.tab);
  },
  turnTo(row) {
    firstRow = row;
    open(state.tab);
  },
  download: (name) =>
    attempt(async (ask) => {
      if (screen.isWaiting) await showTab(ask);
      const { message, content } = await ask({ ask: "download", name });
      if (content) saveFile(message.name, content);
      else screen.tell({ ...message.problem, isRefusal: true });
    }),
  readSheet: () => attempt(start),
  add: (choices) => perform({ ask: "add", ...choices }),
  redraw: () => screen.draw(),
};
export const screen = new Screen(actions);

/** Has Python do something in the workbook, and tells the outcome. @param {object} order */
export function perform(order) {
  attempt(async (ask) => {
    if (screen.isWaiting) await showTab(ask);
    screen.tell();
    // Another message would take this one's place, and its outcome would never be told.
    document.body.inert = true;
    const { message } = await ask(order).finally(() => (document.body.inert = false));
    screen.tell(message.notice ?? { ...message.problem, isRefusal: true });
  });
}

/** Shows a tab, after any edit. @param {string} tab @param {Edit} [edit] */
function open(tab, edit) {
  if (edit) state.edits.push(edit);
  if (tab !== state.tab) {
    [state.tab, screen.view] = [tab, {}];
    screen.draw();
  }
  saveState();
  screen.tell();
  screen.awaitView();
  attempt(showTab);
}

/** @param {Ask} ask */
async function showTab(ask) {
  if (state.edits.length || screen.described?.analysis !== state.analysis) await applyEdits(ask);
  const { message } = await ask({ ask: "view", name: state.tab, row: firstRow });
  await screen.showView(message);
}

/** @param {Ask} ask */
async function applyEdits(ask) {
  const { message } = await ask({ ask: "edit", edits: state.edits });
  if (message.problem) {
    state.edits = [];
    throw new Error(message.problem.text);
  }
  const described = /** @type {Described} */ (message);
  if (described.analysis.file[0] !== screen.described?.analysis.file[0]) {
    [screen.view, firstRow] = [{}, 1];
  }
  if (!tabsOf(described).includes(state.tab)) [state.tab] = tabsOf(described);
  accept(described.analysis);
  screen.described = described;
  screen.tell(described.notice);
  screen.draw();
}

/** Does some work in place of any other, and tells of its failure. @param {(ask: Ask) => Promise<void>} work */
export function attempt(work) {
  instead(work).catch((error) => {
    const refusal = { text: error.message, answers: [], isRefusal: true };
    screen.giveUp();
    if (!(error instanceof LostFile)) return screen.tell(refusal);
    const role = roleOf(error.file);
    if (screen.hasSheet && role === "file") return actions.readSheet();
    const again = button("Choose it", () => actions.choose(role), { className: "primary" });
    const answers = role === "file" ? [] : [{ label: "Go on without it", edit: [role, null] }];
    screen.tell({ ...refusal, answers }, again);
  });
}

/** @param {File} file @param {FileRole} role @param {string} [tab] */
function take(file, role, tab = "result") {
  attempt(async (ask) => {
    const { mostBytes, tooLarge } = await greeting;
    if (file.size > mostBytes) throw new Error(tooLarge);
    preloadCharts();
    if (role === "saved" || /\.json$/i.test(file.name)) return reuse(file.name, await file.text());
    if (screen.hasSheet && role === "file") throw new Error(ONLY_THE_SHEET);
    // First, since a saved analysis may be waiting for its table.
    state.edits.unshift([role, await upload(ask, file, file.name)]);
    screen.isChoosing = false;
    open(role === "file" ? tab : state.tab);
  });
}

/** @param {string} name @param {string} saved */
function reuse(name, saved) {
  screen.isChoosing = !screen.described;
  if (screen.described) return open("result", ["saved", saved]);
  state.edits = [["saved", saved]];
  screen.tell({ text: `Now choose the table for ${name}.`, answers: [] });
}

/** What a file is for, when it is dropped or pasted. @returns {FileRole} */
function expectedRole() {
  if (screen.isChoosing) return "file";
  return state.tab === "test" ? "test file" : state.tab === "predict" ? "new file" : "file";
}

/** @param {string[]} example */
function exampleTile([name, question, shows, origin]) {
  const onclick = () =>
    attempt(async (ask) => {
      const { content } = await ask({ ask: "example", name });
      if (content) take(new File([content], name), "file");
    });
  const tile = { className: "tile", title: origin, onclick };
  return h("button", tile, h("b", {}, question), " ", h("span", {}, shows));
}

/** Opens the file that `xlreg open` was given, or reads the sheet. @param {Ask} ask */
export async function start(ask, isNewSelection = false) {
  const { message } = await ask({ ask: "start", isNewSelection });
  if (message.problem) throw new Error(message.problem.text);
  screen.isChoosing = false;
  actions.send("file", message.file);
}

byId("choose").onclick = () => actions.choose("file");
byId("reuse").onclick = () => actions.choose("saved");
byId("audit").onclick = () => chooseFile((file) => take(file, "file", "check"));
byId("cancel").onclick = () => {
  const again =
    screen.isWaiting && screen.described && button("Start again", () => open(state.tab));
  cancel();
  state.edits = [];
  screen.giveUp();
  if (again)
    screen.tell({ text: "Stopped. Change a setting, or start again.", answers: [] }, again);
};
listenForFiles((file) => take(file, expectedRole()));
screen.draw();
if (state.analysis) open(state.tab);
greeting.then(
  ({ examples, hasStart, hasSheet = false }) => {
    screen.hasSheet = hasSheet;
    if (hasSheet) screen.draw();
    show(byId("examples"), ...examples.map(exampleTile));
    if (hasStart && !state.analysis) attempt(start);
  },
  (error) => screen.tell({ text: error.message, answers: [], isRefusal: true }),
);
