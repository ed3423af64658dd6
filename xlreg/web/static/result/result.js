// Draws a result that report/html/content.py has worded: findings, then charts, then tables.

import { Chart } from "./chart.js";
import { button, element, firstOf, scrollable } from "./elements.js";
import { drawTable } from "./tables.js";

/** @import { Content, Handlers, Sentence, TreeNode } from "./content.js" */

/** @type {WeakMap<HTMLElement, Chart[]>} */
const chartsIn = new WeakMap();

/**
 * Replaces what `root` holds. Resolves when the charts are drawn, or a later result has come.
 * @param {HTMLElement} root
 * @param {Content} content
 * @param {Handlers} [handlers]
 */
export async function drawResult(root, content, handlers = {}) {
  const earlier = chartsIn.get(root) ?? [];
  const charts = content.charts.map((_, at) => earlier[at] ?? new Chart());
  for (const spare of earlier.slice(charts.length)) spare.remove();
  charts.forEach((chart, at) => chart.prepare(content.charts[at], handlers.onPoint));
  chartsIn.set(root, charts);

  root.classList.add("result");
  root.replaceChildren(...sections(content, charts, handlers));
  for (const chart of charts) {
    // Each part is shown before the next is drawn.
    await new Promise((resolve) => setTimeout(resolve));
    if (chartsIn.get(root) !== charts) return;
    await chart.draw();
  }
}

/** @param {Content} content @param {Chart[]} charts @param {Handlers} handlers */
function sections(content, charts, handlers) {
  const { findings = [], tree = [], leading = [], tables = [], comparison, predictions } = content;
  const notes = content.origin ? [{ text: content.origin }, ...content.notes] : content.notes;
  const opening = [
    element("h2", "", content.title),
    element("p", "result-opening", content.opening),
    ...sentences("result-findings", findings, handlers),
  ];
  const drawn = (/** @type {typeof tables[0]} */ table) => drawTable(table, handlers);
  /** @type {[string, HTMLElement[]][]} */
  const parts = [
    ["", comparison ? [...opening, drawn(comparison)] : opening],
    ["", leading.map(drawn)],
    ["", predictions ? [drawn(predictions)] : []],
    ["", [element("div", "result-charts", ...charts.map((chart) => chart.figure))]],
    ["The tree: follow the lines that are true", tree.length ? [drawTree(tree)] : []],
    ["Notes", sentences("result-notes", notes, handlers)],
    ["In figures", firstOf(tables, 16, "tables", drawn)],
  ];
  return parts
    .filter(([, children]) => children.length)
    .map(([title, children]) =>
      element("section", "", ...(title ? [element("h3", "", title)] : []), ...children),
    );
}

/** @param {string} className @param {Sentence[]} all @param {Handlers} handlers */
function sentences(className, all, { onRemedy }) {
  const items = all.map(({ text, remedy, warns }) => {
    const item = element("li", warns ? "result-warning" : "", element("span", "", text));
    if (remedy && onRemedy) {
      item.append(button(remedy.label, () => onRemedy(remedy)));
    }
    return item;
  });
  return items.length ? [element("ul", className, ...items)] : [];
}

/** @param {TreeNode[]} nodes */
function drawTree(nodes) {
  const lists = [element("ul", "result-tree")];
  for (const { depth, condition, rows, leaf } of nodes) {
    const box = element("p", leaf && "result-leaf", element("b", "", condition), ` ${rows}`);
    if (leaf) box.append(element("span", "", leaf));
    const item = lists[depth].appendChild(element("li", "", box));
    if (!leaf) lists[depth + 1] = item.appendChild(element("ul", ""));
  }
  return scrollable(lists[0], "The tree");
}
