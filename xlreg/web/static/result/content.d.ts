// The JSON that report/html/ makes.

import type { Layout, PlotData } from "plotly.js";

/** The page adds what its button says, and the edit that applies it. */
export type Remedy = { option: string; value: string; label: string; edit: unknown[] };
export type Sentence = { text: string; remedy?: Remedy | null; warns?: boolean };
export type TreeNode = { depth: number; condition: string; rows: string; leaf: string };

export type Table = {
  kind: "table" | "list" | "text" | "footnote";
  title: string;
  rows: string[][];
  heading?: string[];
  /** For each column, whether it holds numbers. */
  figures?: boolean[];
  remarks?: string[];
  /** For each row of a comparison, the options of its model, and whether that is the best. */
  models?: string[];
  best?: boolean[];
};

export type Figure = {
  title: string;
  description: string;
  data: Partial<PlotData>[];
  layout: Pick<Layout, "xaxis" | "yaxis">;
  legend: { name: string; look: string; trace: number }[];
};

export type Content = {
  title: string;
  opening: string;
  origin: string;
  notes: Sentence[];
  charts: Figure[];
  findings?: Sentence[];
  tree?: TreeNode[];
  leading?: Table[];
  tables?: Table[];
  predictions?: Table | null;
  comparison?: Table;
};

export type Handlers = {
  onRemedy?: (remedy: Remedy) => void;
  onModel?: (options: string) => void;
  onPoint?: (row: number) => void;
};
