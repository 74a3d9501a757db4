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
 * Python's JSON may hold NaN and Infinity. Gives null for what is not JSON at all.
 * @param {string} text
 */
function parseLoosely(text) {
  const strict = () => text.replace(/"(?:[^"\\]|\\.)*"|-?Infinity|NaN/g,
    (token) => (token[0] === '"' ? token : "null"));
  for (const form of [() => text, strict]) {
    try {
      return JSON.parse(form());
    } catch (notJson) {
      continue;
    }
  }
  return null;
}

/**
 * The records behind an artifact: one, or many for facts.
 * @param {Artifact} artifact
 * @returns {Promise<Item[]>}
 */
async function loadItems(artifact) {
  if (!artifact.chunk) return [];
  /** @type {[number, string, string, string, string | number][]} */
  const chunk = await loadScript(artifact.log + artifact.chunk);
  /** @type {(rows: string | number) => string} a number names an earlier item with the same rows */
  const rowsOf = (rows) => (typeof rows === "number" ? rowsOf(chunk[rows][4]) : rows || "");
  return chunk.flatMap(([owner, kind, body, payload, rows], at) => (owner !== artifact.item ? [] :
    [{kind, body: Object(parseLoosely(body)), payload, order: chunk[0][0] + at,
      rows: rowsOf(rows).split("\n").filter(Boolean).map((row) => row.split("\t"))}]));
}

/** @param {Artifact} artifact */
async function loadText(artifact) {
  const [item] = await loadItems(artifact);
  const isJson = /\.json$/.test(artifact.path || "") || !artifact.path;
  const value = !isJson ? null : artifact.path ? parseLoosely(item.payload) : item.body;
  return value && !/\d{16}/.test(item.payload) ? JSON.stringify(value, null, 2) : item.payload;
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
 * A logged stack as lines, outermost first.
 * @param {any} stack
 * @param {LoggedFile[]} files
 * @returns {string[]}
 */
function frameLines(stack, files) {
  return (Array.isArray(stack) ? stack : []).filter(Boolean).map((frame) => {
    const file = typeof frame.filename === "number" ? files[frame.filename]?.path : frame.filename;
    const place = placeText(file || "?", frame.line);
    return `${place} in ${frame.name}${frame.loc ? `\n    ${frame.loc}` : ""}`;
  });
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
function compileLink(index) {
  const row = RUN.compiles[index];
  return el("a", {href: routeTo({view: "compile", compile: index}), class: "mono"},
    row.name, RUN.processes.length > 1 && ` on ${RUN.processes[row.process].name}`);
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
