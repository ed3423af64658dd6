// Reads from the workbook what a call asks for. web/office/lookups.py is the other end.

/** @typedef {{question: string[], settle: (answer: unknown) => void}} Lookup */

// Milliseconds for Excel to answer, and between two tries while the user is typing in a cell.
const TIME_LIMIT = 20_000;
const PAUSE = 500;
const MOST_AT_ONCE = 100;
// Excel on the web answers with at most 5 MB, and any Excel must answer within the time limit.
const MOST_CELLS_AT_ONCE = 65_000;
const LATE = new Error("Excel did not answer");

/**
 * Each queues a read, and returns what gives its answer after the sync.
 * @type {Record<string, (book: Excel.Workbook, sheet: string, name: string) => () => unknown>}
 */
export const READERS = {
  date(book) {
    const result = book.functions.date(1904, 1, 1).load("value");
    return () => result.value;
  },
  formula(book, sheet, address) {
    const range = book.worksheets.getItem(sheet).getRange(address).load("formulas");
    return () => range.formulas[0][0];
  },
  name(book, sheet, name) {
    const scopes = [book.worksheets.getItem(sheet).names, book.names];
    const items = scopes.map((names) => names.getItemOrNullObject(name).load("formula"));
    return () => items.find((item) => !item.isNullObject)?.formula ?? "";
  },
  lastRow(book, sheet, address) {
    const range = book.worksheets.getItem(sheet).getRange(address);
    const used = range.getUsedRangeOrNullObject(true).load("rowIndex,rowCount");
    return () => (used.isNullObject ? 0 : used.rowIndex + used.rowCount);
  },
  cells(book, sheet, address) {
    const range = book.worksheets.getItem(sheet).getRange(address).load("values,valueTypes");
    return () => [range.values, range.valueTypes];
  },
};

/** Calls share a lookup only until it is sent, so no answer is older than its call. @type {Map<string, Lookup & {answer: Promise<unknown>}>} */
const unsent = new Map();
let isReading = false;

/** The answer, or null if Excel gives none. @param {string[]} question */
export function lookUp(question) {
  const key = JSON.stringify(question);
  let lookup = unsent.get(key);
  if (!lookup) {
    /** @type {Lookup["settle"]} */
    let settle = () => {};
    const answer = new Promise((resolve) => (settle = resolve));
    unsent.set(key, (lookup = { question, settle, answer }));
  }
  if (!isReading) {
    isReading = true;
    // After the call's other questions.
    queueMicrotask(readAll);
  }
  return lookup.answer;
}

/** One batch at a time, since Office queues only fifty. */
async function readAll() {
  while (unsent.size) {
    const batch = [];
    let cells = 0;
    for (const [key, lookup] of unsent) {
      cells += cellsIn(lookup.question[2]);
      if (batch.length === MOST_AT_ONCE || (batch.length && cells > MOST_CELLS_AT_ONCE)) break;
      batch.push(lookup);
      unsent.delete(key);
    }
    await read(batch);
  }
  isReading = false;
}

/** The cells of a range such as A1:C9, and 1 for any other text. */
function cellsIn(address = "") {
  const [, left, top, right, bottom] = address.match(/^([A-Z]+)(\d+):([A-Z]+)(\d+)$/) ?? [];
  /** @param {string} letters */
  const column = (letters) => [...letters].reduce((sum, at) => sum * 26 + parseInt(at, 36) - 9, 0);
  return left ? (column(right) - column(left) + 1) * (Number(bottom) - Number(top) + 1) : 1;
}

/** @param {Lookup[]} batch @returns {Promise<void>} */
async function read(batch) {
  try {
    const answers = await answersTo(batch);
    batch.forEach(({ settle }, at) => settle(answers[at] ?? null));
  } catch (error) {
    if (Object(error).code === "InvalidOperationInCellEditMode") {
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
      return read(batch);
    }
    if (error === LATE || batch.length === 1) return batch.forEach(({ settle }) => settle(null));
    // One bad address, or too many cells, fails a whole batch.
    await read(batch.slice(0, batch.length >> 1));
    await read(batch.slice(batch.length >> 1));
  }
}

/** @param {Lookup[]} batch @returns {Promise<unknown[]>} */
async function answersTo(batch) {
  // As Microsoft advises for a custom function. Excel.run would add a request, to tidy up.
  const context = new Excel.RequestContext();
  const answers = batch.map(({ question: [kind, sheet, name] }) =>
    READERS[kind](context.workbook, sheet, name),
  );
  await new Promise((resolve, reject) => {
    const timer = setTimeout(reject, TIME_LIMIT, LATE);
    context.sync().then(resolve, reject).finally(() => clearTimeout(timer));
  });
  return answers.map((answer) => answer());
}
