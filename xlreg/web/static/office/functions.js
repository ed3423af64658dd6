// Carries a call of a REG_ function to Python. web/office/formulas.py is the other end.

import { connect } from "../transport.js";
import { lookUp } from "./lookups.js";

const STOPPED =
  "xlreg could not start, or has stopped. Check your connection, and open the workbook again.";
const ask = connect();

/** Each hears of a finished call: its cell, and the message that Python answered. @type {Set<(address: string, message: object) => void>} */
export const listeners = new Set();

/**
 * Returns the result's rows, or throws the error that the cell shows.
 * @param {string} name @param {unknown[]} values
 * @param {{invocation: CustomFunctions.Invocation, signal: AbortSignal, mostCells: number}} calling
 */
export async function call(name, values, { invocation, signal, mostCells }) {
  const { address: cell = "", parameterAddresses: addresses } = invocation;
  const message = {
    ask: "call",
    name,
    cell,
    isOnTheWeb: Office.context?.platform === Office.PlatformType.OfficeOnline,
    arguments: values.map((value, at) => ({
      ...packed(value, mostCells),
      address: addresses?.[at] ?? "",
    })),
    /** @type {[string[], unknown][]} */
    answers: [],
  };
  /** @param {string[]} question */
  const answer = async (question) => message.answers.push([question, await lookUp(question)]);

  for (;;) {
    const { message: reply } = await ask(message, null, { signal }).catch(() => {
      throw excelError("#VALUE!", signal.aborted ? "The call was cancelled." : STOPPED);
    });
    if (!reply.questions) {
      for (const listener of listeners) listener(cell, message);
      if (reply.error) throw excelError(reply.error, reply.reason);
      return reply.rows.map((/** @type {any[]} */ row) =>
        row.map((each) => (each.error ? excelError(each.error) : each)),
      );
    }
    await Promise.all(reply.questions.map(answer));
  }
}

/**
 * An argument, without the repeats of its last row, of which A:A has a million.
 * @param {unknown} value @param {number} mostCells
 */
function packed(value, mostCells) {
  /** @type {unknown[][]} */
  const all = Array.isArray(value) ? value : [[value]];
  const last = all[all.length - 1];
  let kept = all.length;
  while (kept > 1 && all[kept - 2].every((cell, at) => cell === last[at])) kept--;
  const cells = kept * last.length;
  // Python refuses these by their number, and to copy them would hold Excel up.
  const rows = cells > mostCells ? [] : all.slice(0, kept);
  return { rows, cells, height: all.length };
}

/** @param {string} code @param {string} [reason] */
function excelError(code, reason) {
  return new CustomFunctions.Error(/** @type {CustomFunctions.ErrorCode} */ (code), reason);
}
