// The JSON that xlreg/web/office/plan.py makes. Sizes are in points, and ranges in A1 style.

export type Block = { sheet: string; address: string; values?: unknown[][]; formulas?: string[][] };
export type Style = {
  number_format?: string;
  bold?: boolean;
  size?: number;
  colour?: string;
  fill?: string;
  align?: "Left" | "Right";
  wrap?: boolean;
  /** A side and its colour. */
  borders?: [Excel.BorderIndex, string][];
};
export type Axis = {
  title: string;
  number_format: string;
  low: number | null;
  high: number | null;
  step: number | null;
  is_log: boolean;
  isReversed: boolean;
  labels: "Low" | "High";
};
export type Series = {
  name: string;
  /** A sheet and a range. */
  x: [string, string];
  y: [string, string];
  type: Excel.ChartType;
  look: "points" | "dots" | "line" | "dashes" | "bars" | "beams" | "label" | "ends";
  colour: string;
  inLegend: boolean;
};
export type Chart = Record<"offset" | "width" | "height", number> & {
  name: string;
  cell: string;
  title: string;
  hasLegend: boolean;
  x: Axis;
  y: Axis;
  series: Series[];
};
export type Page = {
  orientation: "Portrait" | "Landscape";
  pagesTall: number;
  footers: [string, string];
  area: string | null;
  heading: string | null;
  breaks: string[];
};
/** What gives way on a sheet that is written in place. `blocks` would put its cells back. */
export type Renewal = Record<"filled" | "texts" | "merges" | "region" | "charts", string[]> & {
  blocks: Block[];
};
export type Sheet = {
  name: string;
  isHidden: boolean;
  old: Renewal | null;
  blocks: Block[];
  widths: [string, number][];
  heights: [string, number][];
  merges: string[];
  styles: [string, Style][];
  /** A range, a condition and a style. */
  highlights: [string, string, Style][];
  /** A cell and the source of its choices. */
  menus: [string, string][];
  frozenRows: number;
  page: Page;
  charts: Chart[];
};
export type Plan = {
  unchanged: string[][];
  cellsAtOnce: number;
  sheets: Sheet[];
};
