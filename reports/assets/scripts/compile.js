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
 * @param {string[][]} rows of a fact
 * @param {LoggedFile[]} files
 */
function factStack(rows, files) {
  const frames = frameLines([...rowsWith(rows, "user frame"), ...rowsWith(rows, "frame")], files);
  const own = userFrameLines(rows, files).pop();
  return frames.length > 0 && fold(el("code", {}, own ? own.replace(/^[^\n]*\//, "") : "stack"),
    () => el("pre", {}, frames.join("\n")));
}

/** @param {Facts} facts */
function symbolSection({items, files}) {
  const tables = groupBy(items.map(({rows}) => rows), (rows) => textWith(rows, "table"));
  const parts = [...tables.keys()].filter(Boolean).sort().map((table) => {
    const facts = tables.get(table) || [];
    const [[, title, ...all]] = rowsWith(facts[0], "table");
    const headings = /** @type {Label[]} */ (all)
      .filter((heading) => facts.some((rows) => textWith(rows, heading)));
    return [el("h3", {}, title), tableOf([...headings, "Where"], facts, (rows) =>
      [...headings.map((heading) => textWith(rows, heading)), factStack(rows, files)])];
  });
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

/** @param {Compile} compile */
async function metricSections(compile) {
  const holders = compile.artifacts.filter((artifact) => artifact.role === "metrics");
  const records = (await Promise.all(holders.map(loadItems))).flat();
  const pairs = (/** @type {string[][]} */ rows) => tableOf(["Name", "Value"], rows, (row) => row, 15);
  const config = new Map(records.flatMap((record) => record.config)
    .map(([name, value]) => [name, value]));
  return [
    records.length > 0 &&
      section("metrics", "Metrics", records.map(({kind, rows}) => [el("h3", {}, kind), pairs(rows)])),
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
