// The page as a pane, and what the ribbon's buttons do. web/office/pane.py is the other end.

import { actions, attempt, perform, screen, start } from "../main.js";
import { workbook } from "../page/asking.js";
import { button } from "../page/dom.js";
import { state } from "../page/store.js";
import { answersTo } from "./reading.js";

const WELCOME = "Select a table, or one cell of it, and press Analyse.";
const NO_DOWNLOAD = "Excel for Mac lets no pane save a file. Add the report to the workbook.";

/** Does nothing while an earlier button is at work in the workbook. @param {string} id */
export function press(id) {
  if (document.body.inert) return;
  if (id !== "analyse") return perform({ ask: "press", button: id });
  screen.tell();
  attempt((ask) => start(ask, true));
}

workbook.answersTo = answersTo;
screen.hasSheet = true;
screen.draw();
if (!state.analysis) {
  const analyse = button("Analyse", () => press("analyse"), { className: "primary" });
  screen.tell({ text: WELCOME, answers: [] }, analyse);
}
Office.onReady(({ platform }) => {
  if (platform !== Office.PlatformType.Mac) return;
  actions.download = () => screen.tell({ text: NO_DOWNLOAD, answers: [], isRefusal: true });
  screen.draw();
});
