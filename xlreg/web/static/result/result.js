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
  const grid = root.querySelector(".result-charts") ?? element("div", "result-charts");
  const figures = charts.map((chart) => chart.figure);
  arrange(grid, figures);
  const chartSection = grid.parentElement ?? element("section", "", grid);
  arrange(root, sections(content, chartSection, handlers));
  for (const chart of charts) {
    // Each part is shown before the next is drawn.
    await new Promise((resolve) => setTimeout(resolve));
    if (chartsIn.get(root) !== charts) return;
    await chart.draw();
  }
}

/**
 * Sets the children, and leaves in place those that stay: a moved chart lays out all its points.
 * @param {Element} parent @param {Element[]} children
 */
function arrange(parent, children) {
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  children.forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
}

/** @param {Content} content @param {HTMLElement} chartSection @param {Handlers} handlers */
function sections(content, chartSection, handlers) {
  const { findings = [], tree = [], leading = [], tables = [], comparison, predictions } = content;
  const notes = content.origin ? [{ text: content.origin }, ...content.notes] : content.notes;
  const opening = [
    element("h2", "", content.title),
    element("p", "result-opening", content.opening),
    ...sentences("result-findings", findings, handlers),
  ];
  const drawn = (/** @type {typeof tables[0]} */ table) => drawTable(table, handlers);
  return [
    ...section("", comparison ? [...opening, drawn(comparison)] : opening),
    ...section("", leading.map(drawn)),
    ...section("", predictions ? [drawn(predictions)] : []),
    chartSection,
    ...section("The tree: follow the lines that are true", tree.length ? [drawTree(tree)] : []),
    ...section("Notes", sentences("result-notes", notes, handlers)),
    ...section("In figures", firstOf(tables, 16, "tables", drawn)),
  ];
}

/** A section, or none if it would be empty. @param {string} title @param {HTMLElement[]} children */
function section(title, children) {
  const heading = title ? [element("h3", "", title)] : [];
  return children.length ? [element("section", "", ...heading, ...children)] : [];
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
