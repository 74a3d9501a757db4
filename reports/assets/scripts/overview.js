// The first page: the main problem, totals, findings, the timeline and every compile.

const TIMELINE_PROCESSES = 12;

/**
 * @param {string} label
 * @param {Count} count
 * @param {string} tone for a count above zero
 */
function countTile(label, count, tone) {
  return tile(count === 1 ? label.replace(/s$/, "") : label, countText(count), count ? tone : "");
}

function totalTiles() {
  const {totals} = RUN;
  const asked = (totals.cache_hits || 0) + (totals.cache_misses || 0) + (totals.cache_bypasses || 0);
  return el("div", {class: "tiles", id: "totals"},
    tile(RUN.processes.length > 1 ? `in ${countText(RUN.processes.length)} processes` : "compiling",
      timeText(totals.compile_s)),
    Boolean(totals.other_s) && tile("outside compiles", timeText(totals.other_s)),
    countTile("compiles", totals.compiles, ""),
    countTile("recompiles", totals.recompiles, "warn"),
    countTile("graph breaks", totals.graph_breaks, "warn"),
    countTile("failures", totals.failures, "bad"),
    Boolean(totals.unfinished) && countTile("unfinished", totals.unfinished, "bad"),
    asked > 0 && tile("cache hits", `${countText(totals.cache_hits)} of ${countText(asked)}`));
}

/** @param {Row} row */
function compileOutcome(row) {
  if (row.id === null) return "";
  if (row.status !== "ok") return row.status;
  return row.recompile ? "recompile" : row.knows_outcome ? "ok" : "";
}

/** @param {Row} row */
function outcomeBadge(row) {
  const outcome = compileOutcome(row);
  return outcome && badge(outcome, row.status !== "ok" ? "bad" : row.recompile ? "warn" : "good");
}

/**
 * Each process gets a lane of compiles, and under it a lane of stages.
 * @param {number[]} processes
 * @param {boolean} onOneClock or else each from its own start
 */
function timelineBars(processes, onOneClock) {
  /** @type {Bar[]} */
  const bars = [];
  RUN.compiles.forEach((row, index) => {
    const lane = 2 * processes.indexOf(row.process);
    if (lane < 0) return;
    const href = routeTo({view: "compile", compile: index});
    const origin = onOneClock ? RUN.processes[row.process].offset_s : 0;
    const label = `${compileName(row)} ${row.function || ""}`;
    for (const [offset, duration, stageIndex, depth] of row.strip) {
      const stage = RUN.stages[stageIndex];
      const start = origin + offset;
      if (!depth) {
        bars.push({start, duration, href, lane, label,
          colour: row.status !== "ok" ? "#f29191" : row.recompile ? "#f2d08a" : "#c3d0e6",
          about: () => `${label}: ${timeText(duration)} ${compileOutcome(row)}`});
      }
      bars.push({start, duration, href, lane: lane + 1, label: "", colour: stageColour(stage.key),
        about: () => `${label}: ${stage.label}`});
    }
  });
  return bars;
}

/** @param {number[]} processes */
function timelineSection(processes) {
  const times = RUN.processes.map(() => 0);
  RUN.compiles.forEach((row) => (times[row.process] += row.compile_s || 0));
  const slowestFirst = [...processes].sort((a, b) => times[b] - times[a]);
  const shown = slowestFirst.filter((_, i) => i < TIMELINE_PROCESSES - 1 || i === processes.length - 1)
    .sort((a, b) => a - b);
  const longest = RUN.compiles.reduce((most, row) =>
    Math.max(most, (row.start_s || 0) + (row.compile_s || 0)), 0);
  const offsets = shown.map((index) => RUN.processes[index].offset_s);
  const isTogether = Math.max(...offsets) - Math.min(...offsets) <= 3 * longest;
  const bars = timelineBars(shown, isTogether);
  const names = RUN.processes.length > 1 ? shown.flatMap((index) => [processName(index), ""]) : [];
  return bars.length > 0 && section("timeline", "Timeline",
    shown.length < processes.length && el("p", {class: "faint"},
      `The slowest ${shown.length - 1} of ${countText(processes.length)} processes, and the fastest.`),
    !isTogether && el("p", {class: "faint"},
      "These processes ran at different times, so each is drawn from its own start."),
    timeChart(bars, names),
    el("div", {class: "tools legend"}, RUN.stages.filter((stage) => stage.time_s > 0)
      .map((stage) => el("span", {}, stageSwatch(stage.key), stage.label))));
}

/** @param {number[]} indexes */
function compileTable(indexes) {
  const rows = indexes.map((index) => ({...RUN.compiles[index], index}));
  const longest = rows.reduce((most, row) => Math.max(most, row.compile_s || 0), 0);
  return dataTable(rows, [
    {title: "Process", value: (row) => (RUN.processes.length > 1 ? processName(row.process) : null)},
    {title: "Id", value: compileName, cell: (row) => compileLink(row.index, false)},
    codeColumn("Function", (row) => row.function),
    placeColumn("Place"),
    {title: "Outcome", value: compileOutcome, cell: outcomeBadge},
    {title: "Cache", value: (row) => row.cache},
    {...countColumn("Breaks", (row) => row.breaks),
      cell: (row) => (row.id || row.breaks ? countText(row.breaks) : "")},
    {...timeColumn("Start", (row) => row.start_s), cell: (row) => row.id && timeText(row.start_s)},
    {...timeColumn("Time", (row) => row.compile_s),
      cell: (row) => (row.id || row.compile_s ? timeText(row.compile_s) : "")},
    {title: "", numeric: true, value: (row) => row.compile_s,
      cell: (row) => shareBar(row.compile_s, longest)},
  ], {pageSize: 25, filter: "compiles", sortBy: "Time"});
}

/** @param {number[]} processes */
function compileSection(processes) {
  const wanted = new Set(processes);
  const indexes = [...RUN.compiles.keys()].filter((index) => {
    const row = RUN.compiles[index];
    return wanted.has(row.process) && (row.id !== null || row.artifacts || row.strip.length);
  });
  return indexes.length > 0 && section("compiles", "Compiles", compileTable(indexes));
}

function executorSection() {
  const executors = RUN.processes.flatMap((process) => process.executors)
    .sort((a, b) => Number(!a.file) - Number(!b.file));
  /** @param {Executor} executor */
  const passes = (executor) => fold(countText(executor.passes.length), () =>
    dataTable(executor.passes, [
      codeColumn("Pass", (pass) => pass.name),
      countColumn("Nodes before", (pass) => pass.nodes_before),
      countColumn("Nodes after", (pass) => pass.nodes),
      {title: "Effect", value: (pass) => (pass.changed ? "changed" : "")},
    ], {pageSize: 50}));
  return executors.length > 0 && section("executors", "TorchScript executors", dataTable(executors, [
    codeColumn("Graph", (executor) => placeText(executor.file, executor.line) || "(no source)"),
    {title: "Pipeline", value: (executor) => (executor.optimized ? "profiled, optimized" :
      executor.profiled ? "profiled only" : executor.no_opt ? "no-opt" : "unfinished")},
    countColumn("Calls", (executor) => executor.calls),
    {title: "Passes", value: (executor) => executor.passes.length, cell: passes},
  ]));
}

/**
 * @param {Overview["tables"][0]} table
 * @param {number} number
 */
function loggedTable(table, number) {
  const rows = table.rows.map((row) => row.cells);
  return section(`table-${number}`, table.name, dataTable(rows, table.columns.map((title, i) => {
    const numeric = rows.every((cells) => !cells[i] || Number.isFinite(Number(cells[i])));
    return {title, numeric, cell: (cells) => cells[i],
      value: (cells) => (!cells[i] ? null : numeric ? Number(cells[i]) : cells[i])};
  }), {filter: "rows"}));
}

/** vLLM compiles each piece of a model once for each range of sizes. */
function pieceSection() {
  const pieces = RUN.featured.filter((artifact) => artifact.role === "piece");
  const general = RUN.featured.filter((artifact) => artifact.name.startsWith("vllm_") &&
    artifact.role !== "piece");
  const ranges = [...groupBy(pieces, (piece) => piece.range || "")];
  /** @param {typeof pieces[0]} piece */
  const link = (piece) => [el("a", {class: "mono", href: routeTo({view: "compile",
    compile: piece.compile, group: groupName(piece)})}, piece.group), " "];
  return pieces.length + general.length > 0 && section("pieces", "vLLM piecewise graphs",
    el("div", {class: "tools"},
      general.slice(0, 8).map((artifact) => artifactLink(artifact.compile, artifact))),
    dataTable(ranges, [
      {title: "Compiled for", value: ([range]) => range},
      countColumn("Graphs", ([, all]) => all.length),
      {title: "Pieces", value: ([, all]) => all.length, cell: ([, all]) => {
        const list = el("div");
        return [list, inPages(all, 40, link, list)];
      }},
    ]));
}

function remarkSection() {
  const unknown = RUN.unknown_record_kinds.map(({kind, count}) => `${kind} ×${count}`).join(", ");
  const remarks = [
    ...RUN.damage.map((damage) => [badge(`${damage.kind} ×${countText(damage.count)}`, "bad"),
      ` ${RUN.damage_meanings[damage.kind]}. First in `, shortPlace(damage.file, damage.line)]),
    ...RUN.warnings.map((warning) => [badge("warning", "warn"), " ", warning.message]),
    ...RUN.notes.map((note) => faint(note)),
    ...(unknown ? [faint(`Record kinds that are new to this version: ${unknown}`)] : []),
  ];
  return remarks.length > 0 &&
    section("remarks", "About these logs", remarks.map((remark) => el("p", {}, remark)));
}

/** @param {string[]} folders */
function logFiles(folders) {
  return folders.length === 1 && !RUN.single_file && el("p", {class: "tools faint"}, "Files:",
    ["compile_directory.json", "raw.jsonl", "chromium_events.json"].map((name) =>
      el("a", {href: fileUrl(folders[0] + name)}, name)));
}

/** @param {number[]} processes */
function processView(processes) {
  const folders = RUN.logs.filter((log) => processes.includes(log.process)).map((l) => l.folder);
  const findings = findingsIn(processes);
  return [
    el("h1", {}, processNames(processes)),
    findings.length > 0 &&
      section("findings", "Findings", wholeRunNote(processes), findingList(findings, 6)),
    timelineSection(processes), compileSection(processes), logFiles(folders),
  ];
}

function overviewView() {
  const processes = [...RUN.processes.keys()];
  const exported = exportSection();
  const stages = stageSection((stage) => stage.time_s, RUN.totals.compile_s);
  const phases = RUN.phases.length > 0 && section("phases", "Heaviest phases",
    phaseTable(RUN.phases, RUN.totals.compile_s));
  const findings = findingSection();
  return [
    headline(), exported,
    (!exported || Boolean(RUN.totals.compiles)) && totalTiles(),
    (findings || stages) && el("div", {class: findings && stages ? "columns lead" : "columns"},
      findings, stages),
    remarkSection(), timelineSection(processes), costSection(), rankSection(), pieceSection(),
    compileSection(processes),
    (phases || RUN.kernels.length > 0) &&
      el("div", {class: "columns"}, phases, kernelSection(RUN.kernels)),
    tritonSection(), matmulSection(), executorSection(), RUN.tables.map(loggedTable),
    logFiles([...new Set(RUN.logs.map((log) => log.folder))]),
  ];
}
