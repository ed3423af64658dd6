// Answers what the pane's Python asks of the workbook. web/office/workbook.py is the other end.

import { listeners } from "./functions.js";
import { READERS, lookUp } from "./lookups.js";
import { enter, write } from "./writing.js";

/** @typedef {[string[], unknown]} Answered */

// Milliseconds between two looks at a cell that is calculated again, and how many looks to take.
const PAUSE = 250;
const [FEWEST_LOOKS, MOST_LOOKS] = [12, 480];

/** @param {Excel.Workbook} book @param {string} sheet @param {string} address */
const rangeOf = (book, sheet, address) => book.worksheets.getItem(sheet).getRange(address);

/** @param {Excel.Range} range */
function addressOf(range) {
  range.load("address");
  return () => range.address;
}

/** @type {typeof READERS} */
const readers = {
  book(book) {
    book.load("name");
    return () => book.name;
  },
  sheets(book) {
    const sheets = book.worksheets.load("items/name");
    return () => sheets.items.map(({ name }) => name);
  },
  activeSheet(book) {
    const sheet = book.worksheets.getActiveWorksheet().load("name");
    return () => sheet.name;
  },
  selection(book) {
    const areas = book.getSelectedRanges().areas.load("items/address");
    return () => areas.items.map(({ address }) => address);
  },
  activeCell: (book) => addressOf(book.getActiveCell()),
  used: (book, sheet) => addressOf(book.worksheets.getItem(sheet).getUsedRange(true)),
  region: (book, sheet, cell) => addressOf(rangeOf(book, sheet, cell).getSurroundingRegion()),
  parent(book, sheet, cell) {
    const parent = rangeOf(book, sheet, cell).getSpillParentOrNullObject().load("address");
    return () => (parent.isNullObject ? "" : parent.address);
  },
  spill(book, sheet, cell) {
    const spill = rangeOf(book, sheet, cell).getSpillingToRangeOrNullObject().load("address");
    return () => (spill.isNullObject ? "" : spill.address);
  },
  tile(book, sheet, address) {
    const range = rangeOf(book, sheet, address).load("values,valueTypes,formulas,numberFormat");
    const rows = range.getRowProperties({ rowHidden: true });
    const columns = range.getColumnProperties({ columnHidden: true });
    return () => ({
      values: range.values,
      types: withoutRepeats(range.valueTypes),
      formulas: withoutRepeats(formulasOf(range)),
      formats: withoutRepeats(range.numberFormat),
      hiddenRows: rows.value.flatMap((row, at) => (row.rowHidden ? [at] : [])),
      hiddenColumns: columns.value.flatMap((column, at) => (column.columnHidden ? [at] : [])),
    });
  },
  ownFormulas(book, sheet, address) {
    const range = rangeOf(book, sheet, address).load("values,formulas");
    return () =>
      formulasOf(range).flatMap((row, down) =>
        row.flatMap((text, across) => (/REG/i.test(text) ? [[down, across, text]] : [])),
      );
  },
};
Object.assign(READERS, readers);

/** Text that only looks like a formula is also its cell's value. @param {Excel.Range} range @returns {string[][]} */
function formulasOf({ formulas, values }) {
  return formulas.map((row, down) =>
    row.map((text, across) => (text[0] === "=" && text !== values[down][across] ? text : "")),
  );
}

/** With null for each row that is like the one above. @param {unknown[][]} rows */
function withoutRepeats(rows) {
  return rows.map((row, down) =>
    down && row.every((cell, at) => cell === rows[down - 1][at]) ? null : row,
  );
}

/**
 * Each question with its answer. A write's is kept without its plan, and is null if the cells have changed.
 * @param {string[][]} questions @param {Answered[]} earlier @returns {Promise<Answered[]>}
 */
export async function answersTo(questions, earlier) {
  const [[kind, first, second]] = questions;
  if (kind === "calls") return [[questions[0], await callsOf(first, second)]];
  if (kind !== "write" && kind !== "enter") return readAll(questions);
  const plan = JSON.parse(first);
  const before = new Set(earlier.map((each) => JSON.stringify(each)));
  const now = await readAll(plan.unchanged);
  const isSame = now.every((each) => before.has(JSON.stringify(each)));
  return [[[kind], isSame ? await { write, enter }[kind](plan) : null]];
}

/** @param {string[][]} questions @returns {Promise<Answered[]>} */
function readAll(questions) {
  return Promise.all(questions.map(async (question) => [question, await lookUp(question)]));
}

/** The messages of the calls that a cell makes when it is calculated again. @param {string} sheet @param {string} cell */
async function callsOf(sheet, cell) {
  /** @type {object[]} */
  const messages = [];
  const plain = (/** @type {string} */ address) => address.replace(/^'?\[.*?\]|['$]/g, "");
  /** @param {string} address @param {object} message */
  const listener = (address, message) =>
    plain(address) === plain(`${sheet}!${cell}`) && messages.push(message);
  listeners.add(listener);
  try {
    await Excel.run(async (context) => {
      rangeOf(context.workbook, sheet, cell).calculate();
      for (let looks = 0; looks < MOST_LOOKS; looks++) {
        const heard = messages.length;
        const range = rangeOf(context.workbook, sheet, cell).load("values");
        await context.sync();
        await new Promise((resolve) => setTimeout(resolve, PAUSE));
        const isQuiet = range.values[0][0] !== "#BUSY!" && heard === messages.length;
        if (isQuiet && (heard || looks >= FEWEST_LOOKS)) return;
      }
    });
    return messages;
  } catch {
    return null;
  } finally {
    listeners.delete(listener);
  }
}
