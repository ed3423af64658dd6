// Where a table comes from: the file dialog, a drop or a paste.

import { h } from "./dom.js";

/** @param {(file: File) => void} onFile */
export function chooseFile(onFile) {
  const input = h("input", { type: "file" });
  input.onchange = () => input.files?.[0] && onFile(input.files[0]);
  input.click();
}

/** @param {string} text @param {string} name */
export function pastedFile(text, name) {
  // The byte order mark says that it is UTF-8, whatever encoding is set for the table.
  return new File(["\uFEFF", text], `${name}.txt`);
}

/** Takes a file that is dropped or pasted anywhere, and pasted cells. @param {(file: File) => void} onFile */
export function listenForFiles(onFile) {
  const mark = (/** @type {boolean} */ isOver) => document.body.classList.toggle("over", isOver);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  addEventListener("drop", (event) => {
    mark(false);
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    onFile(file);
  });
  addEventListener("paste", (event) => {
    if (event.target instanceof HTMLInputElement && event.target.type !== "checkbox") return;
    // Excel copies a picture of the cells too, so the text comes first.
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const hasRows = /[\r\n]/.test(text.trim());
    const file = hasRows ? pastedFile(text, "Pasted table") : event.clipboardData?.files[0];
    if (!file) return;
    event.preventDefault();
    onFile(file);
  });
}
