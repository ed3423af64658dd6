// Asks Python for one thing at a time, with progress and a way to cancel.

import { connect } from "../transport.js";
import { byId } from "./dom.js";
import { keepFile, keptFile, state } from "./store.js";

/** @import { FileName } from "./types.js" */
/** @typedef {(message: object, content?: Blob) => ReturnType<typeof send>} Ask */

// Quicker work shows no progress, which would only flicker.
const PATIENCE = 400;
const send = connect();
let current = new AbortController();

/** The Office add-in sets this, to answer Python's questions. @type {{answersTo?: (questions: string[][], earlier: any[]) => Promise<any[]>}} */
export const workbook = {};

/** Python has lost a file, and so has the page. */
export class LostFile extends Error {
  /** @param {FileName} file */
  constructor(file) {
    super(`Your settings are kept, but ${file[1]} is not. Choose that file again.`);
    this.file = file;
  }
}

/**
 * Does some work in place of any that is under way, whose answers then never arrive.
 * @param {(ask: Ask) => Promise<void>} work
 */
export async function instead(work) {
  current.abort();
  const { signal } = (current = new AbortController());
  const onProgress = (/** @type {string} */ step) => {
    if (!signal.aborted) byId("step").textContent = `${step}…`;
  };
  onProgress("Working");
  const timer = setTimeout(() => signal.aborted || (byId("progress").hidden = false), PATIENCE);

  /** @type {Ask} */
  async function ask(message, content) {
    const reply = await send({ analysis: state.analysis, ...message }, content, {
      signal,
      onProgress,
    });
    if (reply.message.questions && workbook.answersTo) {
      const { answers = [] } = /** @type {{answers?: unknown[]}} */ (message);
      const more = await workbook.answersTo(reply.message.questions, answers);
      return ask({ ...message, answers: [...answers, ...more] }, content);
    }
    /** @type {FileName | undefined} */
    const missing = reply.message.missing;
    if (!missing) return reply;
    const file = keptFile(missing[0]);
    if (!file || (await upload(ask, file, missing[1]))[0] !== missing[0])
      throw new LostFile(missing);
    return ask(message, content);
  }

  try {
    await work(ask);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    if (current.signal === signal) byId("progress").hidden = true;
  }
}

export function cancel() {
  current.abort();
}

/** @param {Ask} ask @param {Blob} file @param {string} name @returns {Promise<FileName>} */
export async function upload(ask, file, name) {
  const { message } = await ask({ ask: "upload", name }, file);
  if (message.problem) throw new Error(message.problem.text);
  await keepFile(message.file[0], file);
  return message.file;
}

/** What Python offers at the start. It is asked once, and no other work cancels it. */
export const greeting = send({ ask: "hello" }).then(({ message }) => message);
