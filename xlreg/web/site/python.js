// The worker in which Python answers the page. static/transport/worker.js talks to it.

const PACKAGES = "/packages";
// Milliseconds between two looks at whether an answer is still wanted.
const LOOK_EVERY = 150;
const CRASHED =
  "xlreg stopped, perhaps for want of memory. Reload the page, and try a smaller table.";
const [MODULE, SESSION] =
  self.name === "office" ? ["web.office.session", "OfficeSession"] : ["page.session", "Session"];
const START = `
import gc, sys
# Modules make no garbage, and looking for it slows the start.
gc.disable()
sys.path.insert(0, "${PACKAGES}")
from pyodide.ffi import to_js
from xlreg.${MODULE} import ${SESSION}
from xlreg.web.cancelling import CANCEL, Cancellable
gc.freeze()
gc.enable()

answerer = Cancellable(${SESSION}())

def answer(text, content, on_step, is_unwanted):
    content = None if content is None else content.to_bytes()
    return to_js(answerer.answer(text, content, on_step, is_unwanted))

to_js([answer, int(CANCEL)])
`;

const download = fetch.bind(self);

/** @param {string} name */
async function bytesOf(name) {
  const { ok, body } = await download(name);
  if (!ok || !body) throw new Error(`${name} could not be loaded`);
  const stream = name.endsWith(".gzip") ? body.pipeThrough(new DecompressionStream("gzip")) : body;
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Pyodide, with xlreg and its libraries as files. */
async function load() {
  const names = ["pyodide.asm.wasm", "python_stdlib.zip", "libraries", "xlreg"];
  const [wasm, standard, libraries, xlreg] = names.map((name) => bytesOf(`python/${name}.gzip`));
  const plotly = bytesOf("plotly.min.js");
  // Pyodide asks for these two by their own names.
  self.fetch = async (address) => {
    if (String(address).endsWith(".zip")) return new Response(await standard);
    if (!String(address).endsWith(".wasm")) return download(address);
    return new Response(await wasm, { headers: { "Content-Type": "application/wasm" } });
  };
  const { loadPyodide } = await import(new URL("python/pyodide.mjs", location.href).href);
  // Where it lacks either, or the browser is too old, Pyodide would wait for ever.
  await standard;
  if (!WebAssembly.validate(await wasm)) throw new Error("This browser cannot run Pyodide");
  const pyodide = await loadPyodide({ indexURL: new URL("python/", location.href).href });

  /** @param {string} name @param {Uint8Array} content */
  function write(name, content) {
    const path = `${PACKAGES}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }

  // building.py describes a bundle.
  for (const bundle of [await libraries, await xlreg]) {
    let at = bundle.indexOf("\n".charCodeAt(0)) + 1;
    for (const [name, size] of JSON.parse(new TextDecoder().decode(bundle.subarray(0, at)))) {
      write(name, bundle.subarray(at, (at += size)));
    }
  }
  write("plotly/package_data/plotly.min.js", await plotly);
  return pyodide;
}

/** The page revokes this address when it stops waiting. @param {string} address */
function isRevoked(address) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", address, false);
    request.send();
    return false;
  } catch {
    return true;
  }
}

/** Returns the function that answers one question. */
async function start() {
  const pyodide = await load();
  const [answer, signal] = pyodide.runPython(START);
  let nextSignal = Infinity;
  // Python reads this as it runs. The usual shared buffer needs headers that static hosts lack.
  pyodide.setInterruptBuffer({
    get 0() {
      if (performance.now() < nextSignal) return 0;
      nextSignal = performance.now() + LOOK_EVERY;
      return signal;
    },
    set 0(_) {},
  });

  /** @param {MessageEvent<{text: string, content: Blob | null, wanted: string}>} question */
  return ({ data: { text, content, wanted }, ports: [port] }) => {
    const bytes = content ? new FileReaderSync().readAsArrayBuffer(content) : undefined;
    const onStep = (/** @type {string} */ step) => port.postMessage({ step });
    nextSignal = 0;
    const reply = answer(text, bytes, onStep, () => isRevoked(wanted));
    if (reply) port.postMessage({ answer: { text: reply[0], content: reply[1] ?? null } });
  };
}

const started = start();
started.then(
  () => postMessage(true),
  (error) => {
    console.error(error);
    postMessage(false);
  },
);

onmessage = async (question) => {
  const answer = await started.catch(() => null);
  try {
    answer?.(question);
  } catch (error) {
    console.error(error);
    question.ports[0].postMessage({ failure: CRASHED });
  }
};
