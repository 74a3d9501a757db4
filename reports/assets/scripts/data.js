// The report's data: its index in the page, and scripts beside it that load on demand.

/** @type {Index} */
const RUN = embedded("index");

/** @type {Map<string, Promise<any>>} */
const SCRIPTS = new Map();

/** @param {string} id */
function embedded(id) {
  const script = document.getElementById(id);
  return script && JSON.parse(script.textContent || "");
}

/**
 * Every data script calls this once.
 * @param {unknown} value
 */
function deliver(value) {
  const script = document.currentScript;
  if (script) script.dispatchEvent(new CustomEvent("delivered", {detail: value}));
}

/** @param {string} path */
function fileUrl(path) {
  return "./" + path.split("/").map(encodeURIComponent).join("/");
}

/** @param {string} path */
function loadScript(path) {
  const loading = SCRIPTS.get(path) || new Promise((resolve, reject) => {
    const inPage = embedded(path);
    if (inPage) return resolve(inPage);
    const script = el("script", {src: fileUrl(path)});
    const fail = () => reject(new Error(`Cannot load ${path}. Keep the report's folder whole, ` +
      "or make one page with --single-file."));
    script.addEventListener("delivered", (e) => resolve(/** @type {CustomEvent} */ (e).detail));
    script.addEventListener("error", fail);
    script.addEventListener("load", fail);
    document.head.append(script);
  });
  SCRIPTS.set(path, loading);
  return loading;
}

/** @param {number} index */
async function loadCompile(index) {
  const each = RUN.compiles_per_script;
  /** @type {CompileScript} */
  const script = await loadScript(`data/compiles-${Math.floor(index / each)}.js`);
  const details = script.compiles[index % each];
  return {...details, index, config: script.configs[details.config]};
}

/** @typedef {Awaited<ReturnType<typeof loadCompile>>} Compile */

/**
 * Indents JSON. Other text stays as it is.
 * @param {string} text
 */
function indented(text) {
  // Python writes NaN and Infinity.
  const strict = text.replace(/"(?:[^"\\]|\\.)*"|-?Infinity|NaN/g,
    (token) => (token[0] === '"' ? token : "null"));
  try {
    return JSON.stringify(JSON.parse(strict), null, 2);
  } catch (notJson) {
    return text;
  }
}

/** @param {string} text */
function splitRows(text) {
  return text.split("\x1e").filter(Boolean).map((row) => row.split("\x1f"));
}

/**
 * The rows that have this label, without it.
 * @param {string[][]} rows
 * @param {Label} label
 */
function rowsWith(rows, label) {
  return rows.filter((row) => row[0] === label).map((row) => row.slice(1));
}

/**
 * The cells after this label, as one text.
 * @param {string[][]} rows
 * @param {Label} label
 */
function textWith(rows, label) {
  return rowsWith(rows, label).flat().join(", ");
}

/**
 * The records behind an artifact: one, or many for facts.
 * @param {Artifact} artifact
 * @returns {Promise<Item[]>}
 */
async function loadItems(artifact) {
  if (!artifact.chunk) return [];
  /** @type {[number, string, string, string, string, (string | number)?][]} */
  const chunk = await loadScript(artifact.log + artifact.chunk);
  /** @type {(config?: string | number) => string} a number names an earlier item that has it */
  const configOf = (config = "") => (typeof config === "number" ? configOf(chunk[config][5]) : config);
  return chunk.flatMap(([owner, kind, body, payload, rows, config], at) =>
    (owner !== artifact.item ? [] : [{kind, body, payload, order: chunk[0][0] + at,
      rows: splitRows(rows), config: splitRows(configOf(config))}]));
}

/** @param {Artifact} artifact */
async function loadText(artifact) {
  const [{body, payload, rows}] = await loadItems(artifact);
  // Each kernel's stacks are strings with line ends in them, which read badly as JSON.
  const stacks = rowsWith(rows, "stack");
  const kernels = rowsWith(rows, "kernel").map(([name, ...numbers]) =>
    `# ${name}\n${numbers.map((at) => stacks[Number(at)]).join("\n\n")}\n`);
  if (!payload && kernels.length) return kernels.join("\n");
  if (!artifact.path) return indented(body);
  // JavaScript would round a longer integer.
  return artifact.path.endsWith(".json") && !/\d{16}/.test(payload) ? indented(payload) : payload;
}

/**
 * A compile's facts, and the table that their stacks' file numbers refer to.
 * @param {Compile} compile
 */
async function loadFacts(compile) {
  const holders = compile.artifacts.filter((artifact) => artifact.role === "facts");
  const items = (await Promise.all(holders.map(loadItems))).flat();
  const fromLog = compile.artifacts.find((artifact) => /^data\//.test(artifact.chunk || ""));
  /** @type {LoggedFile[]} */
  const files = fromLog ? await loadScript(`${fromLog.log}data/strings.js`) : [];
  return {items, files};
}

/** @typedef {Awaited<ReturnType<typeof loadFacts>>} Facts */

/**
 * A stack as lines, outermost first.
 * @param {string[][]} frames
 * @param {LoggedFile[]} files
 */
function frameLines(frames, files) {
  return frames.map(([file, line, name, code]) => {
    const path = /^\d+$/.test(file) ? files[Number(file)]?.path : file;
    return `${path || "?"}${Number(line) ? `:${line}` : ""} in ${name}${code && `\n    ${code}`}`;
  });
}

/**
 * The user's stack as lines. PyTorch's own frames are left out, unless there are no others.
 * @param {string[][]} rows
 * @param {LoggedFile[]} files
 */
function userFrameLines(rows, files) {
  const frames = rowsWith(rows, "user frame");
  const outsideTorch = frames.filter(([file]) => files[Number(file)]?.owner !== "torch");
  return frameLines(outsideTorch.length ? outsideTorch : frames, files);
}

/** @param {Route} route */
function routeTo(route) {
  const parts = Object.entries(route).filter(([, value]) => value !== null);
  return "#" + parts.map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`).join("&");
}

/** @param {number[]} indexes */
function processNames(indexes) {
  return [...new Set(indexes.map((index) => RUN.processes[index].name))].join(", ");
}

/** @param {number} index */
function compileName(index) {
  return RUN.compiles[index].name || RUN.compiles[index].id;
}

/** @param {number} index */
function compileLink(index) {
  const row = RUN.compiles[index];
  return el("a", {href: routeTo({view: "compile", compile: index}), class: "mono"},
    compileName(index), RUN.processes.length > 1 && ` on ${RUN.processes[row.process].name}`);
}

/**
 * @param {number} compile
 * @param {Artifact} artifact
 */
function artifactRoute(compile, artifact) {
  return routeTo({view: "file", compile, chunk: artifact.chunk || "", item: artifact.item || 0});
}

/**
 * @param {number} compile
 * @param {Artifact} artifact
 */
function artifactLink(compile, artifact, label = artifact.name) {
  if (artifact.role === "link") return untrustedLink(artifact.path || "", label, artifact.log);
  return artifact.chunk ? el("a", {href: artifactRoute(compile, artifact)}, label) : label;
}
