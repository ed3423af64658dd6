// Draws a described chart as a native chart.

/** @import { Axis, Chart, Series, Sheet } from "./plan.js" */

const MARKER_SIZES = { points: 5, dots: 3, ends: 9 };

/**
 * Adds a chart that shows the right figures, or else none. Returns what gives it its looks.
 * @param {Excel.Worksheet} sheet @param {Chart} plan
 */
export async function addChart(sheet, plan) {
  const { context } = sheet;
  /** @param {[string, string]} place */
  const cells = ([name, address]) => context.workbook.worksheets.getItem(name).getRange(address);
  const corner = sheet.getRange(plan.cell).load("left,top");
  await context.sync();
  const chart = sheet.charts.add(plan.series[0].type, cells(plan.series[0].y), "Columns");
  await context.sync();
  try {
    const { name, width, height } = plan;
    chart.set({ name, left: corner.left + plan.offset, top: corner.top, width, height });
    const guessed = chart.series.getCount();
    for (const each of plan.series) {
      const series = chart.series.add(each.name);
      series.setValues(cells(each.y));
      series.setXAxisValues(cells(each.x));
      series.chartType = each.type;
      // These are no mere looks, since either would else pass for a point of the data.
      if (each.look === "label") showName(series);
      if (each.look === "ends") series.markerStyle = "Dash";
    }
    await context.sync();
    for (let left = guessed.value; left > 0; left--) chart.series.getItemAt(0).delete();
    chart.title.text = plan.title;
    scale(chart.axes.categoryAxis, plan.x);
    scale(chart.axes.valueAxis, plan.y);
    await context.sync();
  } catch (error) {
    // A chart that lacks its x values would mislead.
    chart.delete();
    await context.sync();
    throw error;
  }
  return () => {
    giveLooks(chart, plan);
    return context.sync();
  };
}

/** @param {Excel.ChartSeries} series */
function showName(series) {
  series.set({ markerStyle: "None", hasDataLabels: true });
  series.dataLabels.set({ showSeriesName: true, showValue: false, position: "Bottom" });
}

/** @param {Excel.ChartAxis} axis @param {Axis} plan */
function scale(axis, { title, is_log, step, low, high, isReversed }) {
  if (title) axis.title.text = title;
  if (is_log) axis.scaleType = "Logarithmic";
  if (step !== null) axis.majorUnit = step;
  // The top first, since Excel moves a bottom that would lie above it.
  if (high !== null) axis.maximum = high;
  if (low !== null) axis.minimum = low;
  if (isReversed) axis.reversePlotOrder = true;
}

/** @param {Excel.Chart} chart @param {Chart} plan */
function giveLooks(chart, { x, y, series, hasLegend }) {
  chart.title.format.font.size = 11;
  label(chart.axes.categoryAxis, x);
  label(chart.axes.valueAxis, y);
  if (x.isReversed) chart.axes.categoryAxis.tickLabelSpacing = 1;
  series.forEach((each, at) => paint(chart.series.getItemAt(at), each));
  chart.legend.visible = hasLegend;
  if (!hasLegend) return;
  chart.legend.position = "Bottom";
  for (let at = series.length - 1; at >= 0; at--) {
    if (!series[at].inLegend) chart.legend.legendEntries.getItemAt(at).visible = false;
  }
}

/** @param {Excel.ChartAxis} axis @param {Axis} plan */
function label(axis, { labels, number_format, is_log }) {
  axis.tickLabelPosition = labels;
  if (number_format !== "General") axis.numberFormat = number_format;
  if (is_log) axis.position = "Minimum";
}

/** @param {Excel.ChartSeries} series @param {Series} plan */
function paint(series, { look, colour }) {
  if (look === "bars" || look === "beams") {
    series.set({ gapWidth: 60, invertIfNegative: false });
    series.format.fill.setSolidColor(colour);
  } else if (look === "line" || look === "dashes") {
    series.format.line.set({ color: colour, weight: look === "line" ? 2 : 1 });
    if (look === "dashes") series.format.line.lineStyle = "Dash";
  } else if (look !== "label") {
    series.set({ markerStyle: look === "ends" ? "Dash" : "Circle", markerSize: MARKER_SIZES[look] });
    series.set({ markerBackgroundColor: colour, markerForegroundColor: colour });
  }
}

/**
 * Deletes those that xlreg drew, and renames any copy that would later pass for one.
 * @param {Excel.Worksheet} sheet @param {Sheet} plan
 */
export async function deleteCharts(sheet, plan) {
  const charts = sheet.charts.load("items/name");
  await sheet.context.sync();
  const names = charts.items.map(({ name }) => name);
  for (const [at, name] of [...names.entries()].reverse()) {
    const isOld = plan.old?.charts.includes(name);
    if (isOld && names.indexOf(name) === at) sheet.charts.getItemAt(at).delete();
    else if (isOld || plan.charts.some((each) => each.name === name)) {
      sheet.charts.getItemAt(at).name = `Copy ${at} of ${name}`;
    }
  }
}
