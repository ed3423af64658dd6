// How the page asks Python, whether that runs on this computer or in the browser.

import { connectToServer } from "./transport/server.js";
import { connectToWorker } from "./transport/worker.js";

/**
 * @typedef {{signal?: AbortSignal, onProgress?: (step: string) => void}} Asking
 * @typedef {{text: string, content: Uint8Array<ArrayBuffer> | null}} Answer
 * @typedef {(text: string, content: Blob | null, asking: Asking) => Promise<Answer>} Send
 */

/** All who connect share one Python. @type {Send | undefined} */
let shared;

/** Returns `ask`. That rejects with the signal's reason, or with an error that a user can read. */
export function connect() {
  // `xlreg site` adds this to the page.
  const site = document.querySelector('meta[name="xlreg-site"]');
  shared ??= site ? connectToWorker(site.getAttribute("content") ?? "") : connectToServer();
  const send = shared;

  /**
   * @param {unknown} message
   * @param {Blob | Uint8Array<ArrayBuffer> | null} [content]
   * @param {Asking} [asking]
   * @returns {Promise<{message: any, content: Answer["content"]}>}
   */
  return async function ask(message, content = null, asking = {}) {
    asking.signal?.throwIfAborted();
    const answer = await send(JSON.stringify(message), content && new Blob([content]), asking);
    asking.signal?.throwIfAborted();
    return { message: JSON.parse(answer.text), content: answer.content };
  };
}
