// The JSON that xlreg/page/ makes.

import type { Content, Table } from "../result/content.js";

/** The name of a change, and its arguments. */
export type Edit = unknown[];
export type Send = (...edit: Edit) => void;
export type Answer = { label: string; edit: Edit };
export type Message = {
  text: string;
  answers: Answer[];
  controls?: Control[];
  isRefusal?: boolean;
};
/** A key that stands for the content, and the name. */
export type FileName = [string, string];
/** Python's own record. The page keeps it, and reads only which files it needs. */
export type Analysis = { file: FileName; new_file: FileName | null; test_file: FileName | null };

export type Control = {
  widget: "select" | "text" | "checks" | "order" | "lines";
  label: string;
  value: string | string[];
  /** The page adds the new value to this. */
  edit: Edit;
  choices?: [string, string][];
  hint?: string;
  help?: string;
  /** The address of its place in the manual. */
  manual?: string;
  note?: string;
  isChanged?: boolean;
};

export type Column = { name: string; kind: string; ticked: boolean; role: string; shape?: Control };
export type Form = Record<"basic" | "advanced" | "predict" | "compare", Control[]> & {
  y: Control;
  moreY: Control[];
  allY: Answer[];
  yColumns: Control[];
  x: Column[];
  model: Control;
  products: Answer[];
  factors: string[];
};

export type NewRows = {
  sources: [string, string][];
  source: string;
  periods?: Control;
  order?: Control;
  columns?: { name: string; levels: string[] }[];
  rows?: Record<string, string>[];
};

/** The reply to edits. Without a table it has only the controls that could find one. */
export type Described = {
  analysis: Analysis;
  isWorkbook: boolean;
  sheet: Control | null;
  source: Control[];
  notice: Message | null;
  size?: string;
  form?: Form;
  predict?: NewRows;
  leftOut?: Message | null;
  adding?: Adding | null;
  plate?: Plate;
};
/** The choices of Add to workbook. */
export type Adding = { canBeLive: boolean; canRank: boolean };

export type Well = Record<"kind" | "mark" | "dilution" | "reading" | "words", string>;
export type Plate = {
  wells: Well[][];
  letters: string[];
  isMarked: boolean;
  controls: Control[];
  /** The fields that every mark goes by, and each kind of mark with its own. */
  shared: Control[];
  marks: Record<string, { label: string; fields: Control[] }>;
};

export type Row = {
  number: string;
  cells: string[];
  reason: string;
  isHeader?: boolean;
  fitted?: boolean;
  edit?: Edit;
  stray?: number[];
  answer?: Answer | null;
};
export type Preview = {
  notes: string[];
  answers: Answer[];
  columns: { name: string; use: string; isY: boolean; isText: boolean; kind: Control }[];
  rows: Row[];
  place: string;
  previous: number | null;
  next: number | null;
};

export type Line = { text?: string; why?: string };
export type Repeating = {
  holds: string;
  formula: Line;
  formulaRemark: string;
  commands: (Line & { shell: string; label: string })[];
  commandRemark: string;
};
export type Audit = {
  verdict: string;
  remarks: string[];
  entries: Record<"status" | "tone" | "place" | "formula" | "detail", string>[];
};

/** What a tab shows. */
export type View = {
  problem?: Message;
  content?: Content;
  predictions?: Table;
  preview?: Preview;
  score?: { notes: string[]; table: Table };
  repeating?: Repeating;
  audit?: Audit;
};

/** What the parts of the page can ask of it. */
export type Actions = {
  send: Send;
  open: (tab: string, edit?: Edit) => void;
  undo: () => void;
  choose: (role: FileRole) => void;
  take: (file: File, role: FileRole) => void;
  turnTo: (row: number) => void;
  download: (name: string) => void;
  readSheet: () => void;
  add: (choices: { live: boolean; ranked: boolean }) => void;
  redraw: () => void;
};
/** The edit that brings such a file in. */
export type FileRole = "file" | "new file" | "test file" | "saved";
