// The data that reports/site/ writes for the viewer in reports/assets/. Unknown values are null.

type Child = Node | string | number | null | undefined | false | Child[];
type Route = Record<string, string | number | null>;
type Count = number | null;
type Maybe = string | null;

type Severity = "info" | "warning" | "error";

interface Finding {
  kind: string; severity: Severity; message: string; count: number; cost_s: Count;
  function: Maybe; file: Maybe; line: Count; code?: string;
  details?: string[]; remedy: Maybe; url?: string;
  saving_s: Count; course?: string; fix?: {python: string};
  compiles: number[];
}

interface Artifact {
  role: "file" | "metrics" | "link" | "facts" | "export_issue" | "piece";
  name: string; group?: string; range?: string; text?: string; place?: string; bytes: Count;
  /** `path` and `chunk` start from the folder `log`. A single file has neither. */
  log: string; path?: string; chunk?: string; item?: number;
}

/** A row of the overview. Each process ends with one without an id, for what is in no compile. */
interface Row {
  process: number; id: Maybe; epoch: Count; function: Maybe; file: Maybe; line: Count;
  status: string; knows_outcome: boolean; recompile: boolean; cache: Maybe; breaks: Count;
  start_s: Count; compile_s: Count; artifacts: number;
  /** Start, duration, index of the stage, and depth. */
  strip: [number, number, number, number][];
}

interface Executor {
  file: Maybe; line: Count; calls: Count; no_opt: boolean; profiled: boolean; optimized: boolean;
  passes: {name: string; nodes_before: Count; nodes: Count; changed: boolean}[];
}

interface Process {
  rank: Count; pid: Count; torch: Maybe; benchmark: Maybe; offset_s: number; executors: Executor[];
}

interface Ranks {
  slowest_rank: Count; longest_wait_s: Count; total_wait_s: Count;
  times: {rank: number; time_s: Count; compiles: Count; recompiles: Count; differs: boolean}[];
  checks: {
    label: string; result: string; no_data: Maybe;
    groups: {ranks: string; count: number; first_difference: Maybe; has: Maybe; others_have: Maybe}[];
  }[];
  runtimes?: {
    id: string; function: Maybe; fastest_rank: number; fastest_ns: number;
    slowest_rank: number; slowest_ns: number; ranks: number;
  }[];
}

interface Phase { name: string; stage: Maybe; self_s: number; count: Count }
interface Kernel { name: string; work: string; time_s: Count }

interface Overview {
  headline: {severity: Severity; label: string; title: string; detail: Maybe; remedy: Maybe; finding: Count};
  fix?: {python: string};
  title: string; single_file: boolean; compiles_per_script: number;
  totals: Record<string, Count>;
  stages: {key: string; label: string; time_s: number}[];
  findings: Finding[]; notes: string[]; phases: Phase[]; kernels: Kernel[]; ranks: Ranks;
  damage: {kind: string; count: number; file: string; line: Count}[];
  damage_meanings: Record<string, string>;
  export_advice: Record<string, {title: string; meaning: string; remedy: string}>;
  warnings: {message: string}[];
  unknown_record_kinds: {kind: string; count: number}[];
  tables: {name: string; columns: string[]; rows: {cells: string[]}[]}[];
  processes: Process[];
  logs: {folder: string; process: number}[];
  featured: (Artifact & {compile: number})[];
  compiles: Row[];
}

interface Span {
  name: string; start_s: number; duration_s: number; self_s: number; stage: Maybe;
  unclosed?: boolean; children: Span[];
}

/** A compile as in the JSON summary. `stack` and `config` are numbers of shared lists. */
interface Details {
  attempts: Count; time_source: Maybe; other_s: Count; died_in?: string; limit?: string;
  fail_type?: string; fail_reason?: string; fail_file?: string; fail_line?: number;
  failed_guards?: string[]; guard_latency_s?: number;
  graph_breaks: {
    reason: Maybe; explanation?: string; file: Maybe; line: Count; code: Maybe; hints?: string[];
  }[];
  cache_lookups: {cache: string; result: string; key: Maybe; reason?: string}[];
  cudagraph_skips?: {reason: string}[];
  matmuls?: Matmul[]; kernels?: Kernel[]; all_phases: Phase[]; stack?: Count; config: Count;
  stages: Record<string, number>; spans: Span[]; artifacts: Artifact[];
}

interface CompileScript { compiles: Details[]; lists: number[][]; strings: string[]; torch_frames: string[] }

/** An entry of the table that the file numbers in a log's stacks refer to. */
interface LoggedFile { path: Maybe; owner: "user" | "library" | "torch" }

/** A record as the log has it. `body` is some object, and `order` its place in the log. */
interface Item { kind: string; body: any; payload: string; order: number }

interface Column<T> {
  title: string;
  /** What is sorted and filtered, and shown unless there is a `cell`. */
  value: (row: T) => string | number | null;
  cell?: (row: T) => Child;
  numeric?: boolean;
}

interface Bar {
  start: number; duration: number; lane: number; colour: string;
  label: string; about: () => string; href?: string;
}
