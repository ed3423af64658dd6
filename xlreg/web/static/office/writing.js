// Writes the sheets that web/office/plan.py describes, and says what Excel refused.

import { addChart, deleteCharts } from "./charts.js";

/** @import { Block, Page, Plan, Renewal, Sheet, Style } from "./plan.js" */
/** @typedef {(context: Excel.RequestContext) => unknown} Work */

// In points.
const USUAL_HEIGHT = 15;
const SIDE_MARGIN = 29;

/** Whether Excel did all the work. It stops at the first step that it refuses. @param {Work} work */
async function succeeds(work) {
  try {
    // To fail while the user types in a cell would leave half a report.
    await Excel.run({ delayForCellEdit: true }, async (context) => {
      await work(context);
      await context.sync();
    });
    return true;
  } catch {
    return false;
  }
}

/** @param {string} name @param {(sheet: Excel.Worksheet) => unknown} work */
function onSheet(name, work) {
  return succeeds((context) => work(context.workbook.worksheets.getItem(name)));
}

/** Writes all the cells or none. @param {Plan} plan */
export async function write(plan) {
  const { sheets, cellsAtOnce } = plan;
  const locked = await protectedAmong(sheets.filter(({ old }) => old));
  if (locked) return { protected: locked };
  // One at a time, so that only those that were added are ever deleted.
  /** @type {Sheet[]} */
  const added = [];
  for (const sheet of sheets.filter(({ old }) => !old)) {
    if (!(await succeeds(({ workbook }) => workbook.worksheets.add(sheet.name)))) {
      return { failure: (await undo(added, cellsAtOnce)) ? "sheets" : "undoing" };
    }
    added.push(sheet);
  }
  const isFilled = await succeeds(async (context) => {
    for (const { name, old } of sheets) if (old) empty(context.workbook.worksheets.getItem(name), old);
    const blocks = sheets.flatMap((sheet) => sheet.blocks);
    await fill(context, blocks, cellsAtOnce);
    // Even where calculation is manual.
    context.application.calculate("Recalculate");
  });
  if (!isFilled) return { failure: (await undo(sheets, cellsAtOnce)) ? "cells" : "undoing" };
  const lacks = [];
  for (const sheet of sheets) lacks.push(sheet.isHidden ? [] : await decorate(sheet));
  await onSheet(sheets[0].name, (first) => {
    first.visibility = "Visible";
    first.activate();
  });
  for (const { name } of sheets.filter(({ isHidden }) => isHidden)) {
    await onSheet(name, (sheet) => (sheet.visibility = "Hidden"));
  }
  return { lacks };
}

/** The name of the first that is protected. @param {Sheet[]} sheets */
async function protectedAmong(sheets) {
  let found = "";
  await succeeds(async (context) => {
    const { worksheets } = context.workbook;
    const locks = sheets.map(({ name }) => worksheets.getItem(name).protection.load("protected"));
    await context.sync();
    found = sheets.find((_, at) => locks[at].protected)?.name ?? "";
  });
  return found;
}

/** @param {Excel.Worksheet} sheet @param {Renewal} old */
function empty(sheet, { merges, filled, texts }) {
  for (const address of merges) sheet.getRange(address).unmerge();
  for (const address of filled) sheet.getRange(address).clear("Contents");
  for (const address of texts) sheet.getRange(address).clear("Formats");
}

/** Values go first, so that no formula fits half a table. @param {Excel.RequestContext} context @param {Block[]} blocks @param {number} cellsAtOnce */
async function fill(context, blocks, cellsAtOnce) {
  let unsent = 0;
  for (const block of [...blocks.filter((b) => b.values), ...blocks.filter((b) => b.formulas)]) {
    put(context, block);
    unsent += (block.values ?? block.formulas ?? []).flat().length;
    if (unsent < cellsAtOnce) continue;
    await context.sync();
    unsent = 0;
  }
}

/** @param {Excel.RequestContext} context @param {Block} block */
function put({ workbook }, { sheet, address, values, formulas }) {
  const range = workbook.worksheets.getItem(sheet).getRange(address);
  if (values) range.values = values;
  if (formulas) range.formulas = formulas;
}

/** Puts the old sheets back, and deletes the new. @param {Sheet[]} sheets @param {number} cellsAtOnce */
function undo(sheets, cellsAtOnce) {
  return succeeds(async (context) => {
    for (const { name, old, blocks } of sheets) {
      const sheet = context.workbook.worksheets.getItem(name);
      if (!old) {
        sheet.delete();
        continue;
      }
      for (const address of old.merges) sheet.getRange(address).unmerge();
      for (const { address } of blocks) sheet.getRange(address).clear("Contents");
      await fill(context, old.blocks, cellsAtOnce);
      for (const address of old.merges) sheet.getRange(address).merge();
    }
  });
}

/** Returns what Excel refused. The numbers do not suffer by it. @param {Sheet} plan */
async function decorate(plan) {
  const lacks = [];
  for (const step of [clearLooks, layOut, giveStyles, highlight, offerChoices]) {
    if (!(await onSheet(plan.name, (sheet) => step(sheet, plan)))) lacks.push("looks");
  }
  // Excel may refuse this on a computer that has no printer.
  await onSheet(plan.name, (sheet) => setUpPage(sheet, plan.page));
  if (plan.old && !(await onSheet(plan.name, (sheet) => deleteCharts(sheet, plan)))) {
    lacks.push("newCharts");
  }
  for (const chart of plan.charts) {
    let lack = "charts";
    await onSheet(plan.name, async (sheet) => {
      const giveLooks = await addChart(sheet, chart);
      lack = "looks";
      await giveLooks();
      lack = "";
    });
    if (lack) lacks.push(lack);
  }
  return lacks;
}

/** @param {Excel.Worksheet} sheet @param {Sheet} plan */
function clearLooks(sheet, { old }) {
  for (const address of old?.region ?? []) {
    const range = sheet.getRange(address);
    range.clear("Formats");
    range.conditionalFormats.clearAll();
    range.dataValidation.clear();
  }
  for (const address of old?.merges ?? []) sheet.getRange(address).format.rowHeight = USUAL_HEIGHT;
}

/** @param {Excel.Worksheet} sheet @param {Sheet} plan */
function layOut(sheet, { widths, heights, merges, frozenRows }) {
  for (const [cell, width] of widths) sheet.getRange(cell).format.columnWidth = width;
  for (const [cell, height] of heights) sheet.getRange(cell).format.rowHeight = height;
  for (const address of merges) sheet.getRange(address).merge();
  sheet.showGridlines = false;
  if (frozenRows) sheet.freezePanes.freezeRows(frozenRows);
}

/** @param {Excel.Worksheet} sheet @param {Sheet} plan */
function giveStyles(sheet, { styles }) {
  for (const [address, style] of styles) {
    const range = sheet.getRange(address);
    const { format } = range;
    // Excel gives one value to every cell of a range.
    if (style.number_format) range.numberFormat = /** @type {any} */ (style.number_format);
    giveColours(format, style);
    if (style.size) format.font.size = style.size;
    if (style.align) format.horizontalAlignment = style.align;
    if (style.wrap) format.set({ wrapText: true, verticalAlignment: "Top" });
    for (const [side, color] of style.borders ?? []) {
      format.borders.getItem(side).set({ style: "Continuous", color });
    }
  }
}

/** @param {Excel.RangeFormat | Excel.ConditionalRangeFormat} format @param {Style} style */
function giveColours(format, { bold, colour, fill }) {
  if (bold) format.font.bold = true;
  if (colour) format.font.color = colour;
  if (fill) format.fill.color = fill;
}

/** @param {Excel.Worksheet} sheet @param {Sheet} plan */
function highlight(sheet, { highlights }) {
  // Excel puts each new rule first.
  for (const [address, condition, style] of [...highlights].reverse()) {
    const { rule, format } = sheet.getRange(address).conditionalFormats.add("Custom").custom;
    rule.formula = condition;
    giveColours(format, style);
    if (style.number_format) format.numberFormat = style.number_format;
  }
}

/** @param {Excel.Worksheet} sheet @param {Sheet} plan */
function offerChoices(sheet, { menus }) {
  for (const [cell, source] of menus) {
    sheet.getRange(cell).dataValidation.rule = { list: { inCellDropDown: true, source } };
  }
}

/** @param {Excel.Worksheet} sheet @param {Page} page */
function setUpPage(sheet, { orientation, pagesTall, footers, area, heading, breaks }) {
  const layout = sheet.pageLayout;
  layout.set({ orientation, leftMargin: SIDE_MARGIN, rightMargin: SIDE_MARGIN });
  layout.headersFooters.defaultForAllPages.set({ leftFooter: footers[0], rightFooter: footers[1] });
  if (area) layout.setPrintArea(area);
  if (heading) layout.setPrintTitleRows(heading);
  sheet.horizontalPageBreaks.removePageBreaks();
  for (const cell of breaks) sheet.horizontalPageBreaks.add(cell);
  layout.zoom = { horizontalFitToPages: 1, verticalFitToPages: pagesTall };
}

/**
 * Enters formulas again. Returns, for each, which of its ways Excel took, or null.
 * @param {{formulas: Block[][][]}} plan
 */
export async function enter({ formulas }) {
  /** @param {Block[]} blocks */
  const takes = (blocks) => succeeds((context) => blocks.forEach((block) => put(context, block)));
  if (await takes(formulas.flatMap(([first]) => first))) return { ways: formulas.map(() => 0) };
  const ways = [];
  for (const [first, second] of formulas) {
    ways.push((await takes(first)) ? 0 : second && (await takes(second)) ? 1 : null);
  }
  return { ways };
}
