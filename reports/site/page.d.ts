// The data that reports/site/ writes for the viewer in reports/assets/. Unknown values are null.

type Child = Node | string | number | null | undefined | false | Child[];
type Route = Record<string, string | number | null>;
type Count = number | null;
type Maybe = string | null;

interface Artifact {
  role: "file" | "metrics" | "link" | "facts" | "export_issue" | "piece";
  name: string; group?: string; range?: string; text?: string; place?: string; bytes: Count;
  /** `path` and `chunk` start from the folder `log`. A single file has neither. */
  log: string; path?: string; chunk?: string; item?: number;
}

/** Each process ends with a compile without an id, for what is in no compile. */
interface Index {
  title: string; single_file: boolean; compiles_per_script: number;
  /** The title, the meaning and the remedy of each kind of issue. */
  export_advice: Record<string, string[]>;
  logs: {folder: string; process: number}[];
  processes: {rank: Count; torch: Maybe; name: string}[];
  /** A compile without a `name` goes by its id. */
  compiles: {process: number; id: Maybe; name?: string; outcome: Maybe; broke?: boolean}[];
}

interface CompileScript {
  /** `config` is an index into `configs`, which are HTML too. */
  compiles: {html: string; config: number; artifacts: Artifact[]}[];
  configs: string[];
}

interface StackScript {
  compiles: {stack?: number}[]; lists: number[][]; strings: string[]; torch_frames: string[];
}

/** An entry of the table that the file numbers in a log's stacks refer to. */
interface LoggedFile { path: Maybe; owner: "user" | "library" | "torch" }

/**
 * A record. `order` is its place in the log, and a fact has no `body`. `rows` and `config` are what
 * parsers/text/rows/record_rows.h reads from it. The stacks of kernels have no `payload`.
 */
interface Item {
  kind: string; body: string; payload: string; order: number; rows: string[][]; config: string[][];
}

/** The first cell of a row of a fact, an export issue or provenance, by the cells that follow. */
type Label =
  | "table" // its place, its title and its headings
  | "Symbol" | "Value" | "Sources" | "Reason" | "Example" | "Range" | "Source" | "Expression"
  | "id" | "result" | "method" | "arguments" | "argument ids" | "expression id" // values
  | "frame" | "user frame" // a path or a file's number, a line, a function and code
  | "local" | "symbol" // a name and values
  | "stack" | "kernel" // a stack; and a name with the numbers of its stacks
  | "pre to post" | "post to pre" | "post to code" | "code to post"; // a name and its counterparts

/** The charts of reports/document/chart.h. */
interface Timeline {
  legend: Record<string, string>;
  /** The nanoseconds in each unit of a bar's times. */
  unit: number;
  tracks: {name: Maybe; origin: number; bars: [start: number, length: number, row: number,
    colour: string, compile: Count, label?: Maybe, self?: number, note?: Maybe][]}[];
}

interface Point { x: number; y: number; name: Maybe; tooltip: string; stands_out: boolean }

interface Scatter {
  x_title: string; y_title: string; in_nanoseconds: boolean;
  points: Point[]; guides: {label: string; slope: number; ceiling: number}[];
}

// What the scripts make of that.

type Row = () => Element;

interface Bar {
  start: number; duration: number; lane: number; colour: string;
  label: string; about: () => string; compile: Count;
}

/** A row of a table in its picture, or a group of rows, which has no cells. */
interface Box { label: string; note: string; about: string; cells: Element[]; children: Box[] }
