// Asks Python in a worker, on the site that `xlreg site` writes. web/site/python.js is that worker.

/** @import { Answer, Send } from "../transport.js" */

/** @typedef {{step: string} | {answer: Answer} | {failure: string}} Report */

const CANNOT_START =
  "xlreg could not start. Check your connection and reload the page, or try a newer browser.";

/** @param {string} name "office" in the Office add-in, and else empty. @returns {Send} */
export function connectToWorker(name) {
  const worker = new Worker("python.js", { type: "module", name });
  /** @type {Promise<void>} */
  const started = new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data ? resolve() : reject(new Error(CANNOT_START)));
    worker.onerror = () => reject(new Error(CANNOT_START));
  });
  let hasStarted = false;
  started.then(
    () => {
      hasStarted = true;
      // Excel reads the list of functions from the site, so their code must not be an older copy.
      if (name) return;
      // Only now, so that it finds the files in the browser's cache and downloads none twice.
      navigator.serviceWorker?.register("offline.js").catch(() => null);
    },
    () => null,
  );

  return (text, content, { signal, onProgress }) => {
    // A busy worker reads no messages, but it can see that this address has been revoked.
    const wanted = URL.createObjectURL(new Blob());
    const { port1, port2 } = new MessageChannel();
    /** @type {Promise<Answer>} */
    const answer = new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason));
      started.catch(reject);
      port1.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
        if ("step" in data) onProgress?.(data.step);
        else if ("answer" in data) resolve(data.answer);
        else reject(new Error(data.failure));
      };
    });
    if (!hasStarted) onProgress?.("Starting xlreg in your browser");
    worker.postMessage({ text, content, wanted }, [port2]);
    return answer.finally(() => {
      URL.revokeObjectURL(wanted);
      port1.close();
    });
  };
}
