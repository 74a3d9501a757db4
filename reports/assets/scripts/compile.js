// The page of one compile.

/**
 * Spans that ran on other threads would hide each other, so each takes the first free lane.
 * @param {Span[]} roots
 */
function flameBars(roots) {
  /** @type {Bar[]} */
  const bars = [];
  /** @type {number[]} */
  const busyUntil = [];
  /**
   * @param {Span} span
   * @param {number} lane
   */
  function add(span, lane) {
    while (busyUntil[lane] > span.start_s + 1e-9) lane++;
    busyUntil[lane] = span.start_s + span.duration_s;
    bars.push({start: span.start_s, duration: span.duration_s, lane, label: span.name,
      colour: stageColour(span.stage),
      about: () => `${span.name}: ${timeText(span.duration_s)}, of which ${timeText(span.self_s)} ` +
        `its own${span.unclosed ? "; it never ended" : ""}`});
    span.children.forEach((child) => add(child, lane + 1));
  }
  roots.forEach((root) => add(root, 0));
  return bars;
}

/** @param {Compile} compile */
function compileHeading({row, index}) {
  return el("div", {},
    el("h1", {}, row.id === null ? "Outside compiles" : `Compile ${compileName(row)}`,
      row.function && [" of ", row.function], " ", outcomeBadge(row)),
    el("div", {class: "tools"}, el("code", {class: "faint"}, placeText(row.file, row.line)),
      RUN.processes.length > 1 &&
        el("a", {href: routeTo({process: row.process})}, processName(row.process)),
      [-1, 1].map((step) => {
        const other = RUN.compiles[index + step];
        return other && other.process === row.process && other.id !== null &&
          el("span", {}, faint(step < 0 ? "Previous: " : "Next: "), compileLink(index + step, false));
      })));
}

/** @param {Compile} compile */
function compileCauses(compile) {
  /** @type {(title: string, ...children: Child[]) => Child} */
  const part = (title, ...children) => [el("h3", {}, title), children];
  return [
    (compile.fail_type || compile.fail_reason) && part(`Failed: ${compile.fail_type || ""}`,
      el("code", {}, placeText(compile.fail_file, compile.fail_line)),
      el("pre", {}, compile.fail_reason)),
    compile.died_in && part("The log ends inside", el("code", {}, compile.died_in)),
    compile.limit && part("Hit the limit", el("code", {}, compile.limit)),
    compile.failed_guards && part("Guards that failed, latest compile first",
      el("pre", {}, compile.failed_guards.join("\n"))),
    compile.graph_breaks.map((each) => part(`Graph break: ${each.reason || "no reason logged"}`,
      el("code", {}, faint(placeText(each.file, each.line)), " ", each.code),
      each.explanation && el("p", {}, each.explanation),
      (each.hints || []).map((hint) => el("p", {class: "remedy"}, hint)))),
    (compile.cudagraph_skips || []).map((skip) => part("CUDA graphs skipped", skip.reason)),
    compile.cache_lookups.length > 0 && part("Cache lookups", dataTable(compile.cache_lookups, [
      {title: "Cache", value: (lookup) => lookup.cache.replace("_", " ")},
      {title: "Result", value: (lookup) => lookup.result},
      codeColumn("Key", (lookup) => lookup.key),
      {title: "Reason", value: (lookup) => lookup.reason || null},
    ])),
  ].flat().filter(Boolean);
}

/** @param {Artifact} artifact */
function groupName(artifact) {
  return [artifact.range, artifact.group].filter(Boolean).join(", ");
}

/** @param {Compile} compile */
function listedArtifacts(compile) {
  return compile.artifacts.filter((artifact) => artifact.role !== "facts");
}

/** @param {Artifact} artifact */
function plainLink(artifact) {
  return artifact.role !== "link" && artifact.path &&
    el("a", {href: fileUrl(artifact.log + artifact.path)}, "plain file");
}

/**
 * @param {Compile} compile
 * @param {Maybe} openGroup
 */
function artifactSection(compile, openGroup) {
  if (RUN.single_file) return el("p", {class: "faint"}, "A single-file report has no artifacts.");
  const listed = listedArtifacts(compile);
  /** @param {Artifact[]} artifacts */
  const table = (artifacts) => dataTable(artifacts, [
    {title: "Name", value: (each) => each.name, cell: (each) => artifactLink(compile.index, each)},
    {title: "Size", numeric: true, value: (each) => each.bytes,
      cell: (each) => each.bytes !== null && metricText(each.bytes, "B")},
    {title: "", value: () => " ",
      cell: (each) => el("span", {class: "tools"}, plainLink(each), earlierFormLink(compile, each))},
  ], {pageSize: 60});
  const groups = groupBy(listed, groupName);
  return listed.length > 0 && section("artifacts", "Artifacts",
    provenanceSets(compile).length > 0 && el("p", {},
      el("a", {href: routeTo({view: "provenance", compile: compile.index})}, "Provenance"),
      faint(": follow a node from the traced graph to the generated code")),
    groups.has("") && table(groups.get("") || []),
    [...groups].filter(([name]) => name).map(([name, artifacts]) => {
      const group = fold([el("b", {}, name), faint(` ${counted(artifacts.length, "artifact")}`)],
        () => table(artifacts), "group");
      group.open = name === openGroup || (!openGroup && groups.size <= 4);
      if (name === openGroup) group.classList.add("wanted");
      return group;
    }));
}

/**
 * The user's innermost frame, which opens to the whole stack.
 * @param {any} body a fact
 * @param {LoggedFile[]} files
 */
function factStack(body, files) {
  const user = frameLines(body.user_stack, files);
  const frames = [...user, ...frameLines(body.stack, files)];
  const outsideTorch = [body.user_stack].flat().filter((at) => files[at?.filename]?.owner !== "torch");
  const own = frameLines(outsideTorch, files).pop() || user[user.length - 1];
  return frames.length > 0 && fold(el("code", {}, own ? own.replace(/^[^\n]*\//, "") : "stack"),
    () => el("pre", {}, frames.join("\n")));
}

/** @param {Facts} facts */
function symbolSection({items, files}) {
  /** @type {(title: string, kinds: string[], keys: Record<string, string>) => Child} */
  const part = (title, kinds, keys) => {
    const bodies = items.filter((item) => kinds.includes(item.kind)).map((item) => item.body);
    const columns = Object.entries(keys).map(([heading, key]) =>
      codeColumn(heading, (/** @type {any} */ body) => (key in body ? String(body[key]) : null)));
    return bodies.length > 0 && [el("h3", {}, title), dataTable(bodies,
      [...columns, {title: "Where", value: () => " ", cell: (body) => factStack(body, files)}])];
  };
  const stacks = items.filter((item) => !item.kind).map((item) => ({stack: item.body}));
  const parts = [
    part("Specializations", ["symbolic_shape_specialization"],
      {Symbol: "symbol", Value: "value", Sources: "sources", Reason: "reason"}),
    part("Symbols", ["create_symbol", "create_unbacked_symbol"],
      {Symbol: "symbol", Example: "val", Range: "vr", Source: "source"}),
    part("Guards on shapes", ["guard_added_fast", "guard_added"], {Expression: "expr"}),
    stacks.length > 0 && [el("h3", {}, "Stacks logged alone"), dataTable(stacks,
      [{title: "Where", value: () => " ", cell: (body) => factStack(body, files)}])],
  ].filter(Boolean);
  return parts.length > 0 && section("symbols", "Symbolic shapes", parts);
}

/** @param {Compile} compile */
async function guardSection(compile) {
  const artifact = compile.artifacts.filter((each) => each.chunk &&
    ["dynamo_cpp_guards_str", "dynamo_guards"].includes(each.name)).pop();
  if (!artifact) return null;
  const text = await loadText(artifact);
  const list = artifact.name === "dynamo_guards" && parseLoosely(text);
  const guards = Array.isArray(list) ? list.map((guard) => String(guard && guard.code)) :
    text.split("\n").filter((line) => /\+- (?!\w*GuardManager)/.test(line))
      .map((line) => line.replace(/^[\s|]*\+- /, "").replace(/ {3,}/g, "  "));
  return section("guards", "Guards",
    dataTable(guards, [codeColumn("Guard", (guard) => guard)], {filter: "guards", pageSize: 8}),
    el("p", {}, artifactLink(compile.index, artifact, "As logged")));
}

/**
 * @param {any} object
 * @returns {[string, string][]} its members that have a value
 */
function knownPairs(object, prefix = "") {
  return Object.entries(object || {}).filter(([, value]) => value !== null).map(([key, value]) =>
    [prefix + key, typeof value === "string" ? value : JSON.stringify(value)]);
}

/** @param {Compile} compile */
async function metricSections(compile) {
  const holders = compile.artifacts.filter((artifact) => artifact.role === "metrics");
  const records = (await Promise.all(holders.map(loadItems))).flat();
  /** @type {Map<string, string>} */
  const config = new Map();
  const tables = records.map(({kind, body}) => {
    const metrics = knownPairs(body).filter(([key, value]) => {
      const dump = key.endsWith("_config") && parseLoosely(value);
      if (dump) knownPairs(dump, key.replace("_config", ".")).forEach((pair) => config.set(...pair));
      return !dump;
    });
    return [el("h3", {}, kind), pairTable(metrics, "metrics")];
  });
  const settings = config.size ? [...config] : compile.settings.map((setting) =>
    /** @type {[string, string]} */ (setting.split(/=(.*)/s, 2)));
  return el("div", {class: "columns"},
    tables.length > 0 && section("metrics", "Metrics", tables),
    settings.length > 0 && section("config", config.size ? "Config" : "Config of the first compile",
      pairTable(settings, "config")));
}

/**
 * @param {Compile} compile
 * @param {Maybe} openGroup
 */
async function compileView(compile, openGroup) {
  const {row} = compile;
  const [facts, guards, metrics] =
    await Promise.all([loadFacts(compile), guardSection(compile), metricSections(compile)]);
  const findings = RUN.findings.filter((finding) => finding.compiles.includes(compile.index));
  const causes = compileCauses(compile);
  const phases = compile.all_phases;
  return [
    compileHeading(compile),
    row.id !== null && el("div", {class: "tiles"}, tile("compiling", timeText(row.compile_s)),
      tile("of the run", shareText(row.compile_s, RUN.totals.compile_s) || "unknown"),
      countTile("attempts", compile.attempts, ""), countTile("graph breaks", row.breaks, "warn"),
      row.cache && tile("cache", row.cache),
      compile.guard_latency_s !== undefined &&
        tile("guards, on each call", fineTimeText(compile.guard_latency_s)),
      tile("times come from", compile.time_source || "nothing")),
    findings.length + causes.length > 0 &&
      section("causes", "What happened", findingList(findings, 6), causes),
    compile.spans.length > 0 && section("flame", "Flame chart", timeChart(flameBars(compile.spans), [])),
    phases.length > 0 && el("div", {class: "columns"},
      stageSection((stage) => compile.stages[stage.key] || 0, row.compile_s),
      section("phases", "Phases", phaseTable(phases, row.compile_s))),
    kernelSection(compile.kernels || []), compileMatmulSection(compile.matmuls || []),
    artifactSection(compile, openGroup),
    compile.frames.length > 0 && section("stack", "Stack", compile.frames.map((frame) =>
      el("div", {class: compile.torchFrames.has(frame) ? "mono faint" : "mono"}, frame))),
    symbolSection(facts), guards, metrics,
  ];
}
