// The overview, and the views that keep only a part of it: some processes, or the failures.

function overviewTemplate() {
  return /** @type {HTMLTemplateElement} */ (document.getElementById("overview")).content;
}

/**
 * A section of the overview, or nothing if none of these compiles is in it.
 * @param {string} id
 * @param {Filter} keep
 */
function filteredSection(id, keep) {
  const source = overviewTemplate().getElementById(id);
  const copy = source && drawChildren(source, keep);
  return copy && copy.querySelector("table, canvas") && copy;
}

/**
 * @param {Filter | undefined} keep
 * @param {string[]} [kinds]
 */
function findingSection(keep, kinds) {
  const items = [...overviewTemplate().querySelectorAll("#findings .items")].flatMap(itemsOf);
  const list = drawItems(items.filter((item) => !kinds || kinds.includes(item.kind)), keep,
    kinds ? 50 : 6);
  return list && section("own-findings", "Findings",
    keep && el("p", {class: "faint"}, "Counts and times are those of the whole run."), list);
}

/** @param {string[]} folders */
function logFiles(folders) {
  return folders.length === 1 && !RUN.single_file && el("p", {class: "tools faint"}, "Files:",
    ["compile_directory.json", "raw.jsonl", "chromium_events.json"].map((name) =>
      el("a", {href: fileUrl(folders[0] + name)}, name)));
}

/**
 * @param {number[]} processes
 * @returns {Filter}
 */
function inProcesses(processes) {
  const wanted = new Set(processes);
  return (index) => wanted.has(RUN.compiles[index].process);
}

function overviewView() {
  return [draw(overviewTemplate()), logFiles([...new Set(RUN.logs.map((log) => log.folder))])];
}

/** @param {number[]} processes */
function processView(processes) {
  const keep = inProcesses(processes);
  return [
    el("h1", {}, processNames(processes)), findingSection(keep),
    filteredSection("timeline", keep), filteredSection("compiles", keep),
    logFiles(RUN.logs.filter((log) => processes.includes(log.process)).map((log) => log.folder)),
  ];
}

/** @param {number[]} processes */
function failureView(processes) {
  const kinds = ["failure", "unfinished", "recompile-limit", "graph-break"];
  const keep = inProcesses(processes);
  const isPart = new Set(processes).size < RUN.processes.length;
  return [
    el("h1", {}, "Failures and graph breaks", isPart && ` on ${processNames(processes)}`),
    findingSection(isPart ? keep : undefined, kinds) || el("section", {}, "None logged."),
    filteredSection("compiles", (index) => keep(index) && Boolean(RUN.compiles[index].broke)),
  ];
}
