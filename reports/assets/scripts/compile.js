// The page of one compile: what reports/views wrote, its findings, and what its artifacts hold.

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
 * @param {Artifact} [wanted] whose group is to be open
 */
function artifactSection(compile, wanted) {
  if (RUN.single_file) return el("p", {class: "faint"}, "A single-file report has no artifacts.");
  const listed = listedArtifacts(compile);
  /** @param {Artifact[]} artifacts */
  const table = (artifacts) => tableOf(["Name", "Size", ""], artifacts, (each) => [
    artifactLink(compile.index, each),
    el("td", {class: "number", "data-value": each.bytes},
      each.bytes !== null && metricText(each.bytes, "B")),
    el("td", {}, el("span", {class: "tools"}, plainLink(each), earlierFormLink(compile, each))),
  ], 60);
  const openGroup = wanted && groupName(wanted);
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
    const columns = Object.entries(keys).filter(([, key]) => bodies.some((body) => key in body));
    return bodies.length > 0 && [el("h3", {}, title),
      tableOf([...columns.map(([heading]) => heading), "Where"], bodies, (body) =>
        [...columns.map(([, key]) => key in body && String(body[key])), factStack(body, files)])];
  };
  const stacks = items.filter((item) => !item.kind).map((item) => ({stack: item.body}));
  const parts = [
    part("Specializations", ["symbolic_shape_specialization"],
      {Symbol: "symbol", Value: "value", Sources: "sources", Reason: "reason"}),
    part("Symbols", ["create_symbol", "create_unbacked_symbol"],
      {Symbol: "symbol", Example: "val", Range: "vr", Source: "source"}),
    part("Guards on shapes", ["guard_added_fast", "guard_added"], {Expression: "expr"}),
    stacks.length > 0 && [el("h3", {}, "Stacks logged alone"),
      tableOf(["Where"], stacks, (body) => [factStack(body, files)])],
  ].filter(Boolean);
  return parts.length > 0 && section("symbols", "Symbolic shapes", parts);
}

/** @param {Compile} compile */
async function guardSection(compile) {
  const artifact = compile.artifacts.filter((each) => each.chunk &&
    ["dynamo_cpp_guards_str", "dynamo_guards"].includes(each.name)).pop();
  if (!artifact) return null;
  const [{rows}] = await loadItems(artifact);
  return section("guards", "Guards", tableOf(["Guard"], rows, (row) => row, 8),
    el("p", {}, artifactLink(compile.index, artifact, "As logged")));
}

/**
 * @param {any} object
 * @returns {[string, string][]} its members that have a value
 */
function knownPairs(object) {
  return Object.entries(object || {}).filter(([, value]) => value !== null).map(([key, value]) =>
    [key, typeof value === "string" ? value : JSON.stringify(value)]);
}

/** @param {Compile} compile */
async function metricSections(compile) {
  const holders = compile.artifacts.filter((artifact) => artifact.role === "metrics");
  const records = (await Promise.all(holders.map(loadItems))).flat();
  const pairs = (/** @type {string[][]} */ rows) => tableOf(["Name", "Value"], rows, (row) => row, 15);
  const config = new Map(records.flatMap(({rows}) => rows.map(([name, value]) => [name, value])));
  return [
    records.length > 0 && section("metrics", "Metrics", records.map(({kind, body}) =>
      [el("h3", {}, kind), pairs(knownPairs(body).filter(([key]) => !key.endsWith("_config")))])),
    config.size ? section("config", "Config", pairs([...config])) : draw(parseHtml(compile.config)),
  ];
}

/**
 * @param {Compile} compile
 * @param {Artifact} [wanted]
 */
async function compileView(compile, wanted) {
  const [facts, guards, metrics] =
    await Promise.all([loadFacts(compile), guardSection(compile), metricSections(compile)]);
  const parts = [...parseHtml(compile.html).children];
  const [top, sections] = [false, true].map((isSection) =>
    parts.filter((part) => part.matches("section") === isSection).map((part) => draw(part)));
  return [
    top, findingSection((index) => index === compile.index), sections,
    artifactSection(compile, wanted), symbolSection(facts), guards, metrics,
  ];
}
