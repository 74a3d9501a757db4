// Follows a node from the pre-grad graph, through the post-grad graph, to the generated code.

/** @typedef {Map<number, number[]>} LineMap from a line number to those that it leads to */

/**
 * For each graph that has mappings: those, and the three texts that were logged around them.
 * @param {Compile} compile
 */
function provenanceSets({artifacts}) {
  const isMappings = (/** @type {Artifact} */ artifact) =>
    artifact.name === "inductor_provenance_tracking_node_mappings" && Boolean(artifact.chunk);
  return artifacts.filter(isMappings).map((mappings) => {
    const at = artifacts.indexOf(mappings);
    const sinceLast = artifacts.slice(0, at).map(isMappings).lastIndexOf(true) + 1;
    const nearestFirst = [...artifacts.slice(sinceLast, at).reverse(), ...artifacts.slice(at)];
    /** @type {(among: Artifact[], ...names: string[]) => Artifact | undefined} */
    const find = (among, ...names) => among.find((artifact) => names.includes(artifact.name));
    const earlier = artifacts.slice(0, at).reverse();
    return {mappings, texts: [
      find(earlier, "before_pre_grad_graph") || find(earlier, "inductor_pre_grad_graph"),
      find(earlier, "after_post_grad_graph", "inductor_post_grad_graph"),
      find(nearestFirst, "inductor_output_code", "inductor_aot_wrapper_code"),
    ]};
  });
}

/**
 * @param {string[][]} nodes of a graph, each a name and a line
 * @returns {(node: string) => number[]}
 */
function nodeLocator(nodes) {
  const places = new Map(nodes.map(([name, line]) => [name, Number(line)]));
  return (node) => {
    const line = places.get(node);
    return line ? [line] : [];
  };
}

/**
 * Mappings name a kernel, or one call of it as "kernel:3".
 * @param {string[][]} calls each a kernel, a handle and a line
 * @returns {(kernel: string) => number[]}
 */
function kernelLocator(calls) {
  const [byName, byCall] = [groupBy(calls, ([name]) => name),
    groupBy(calls, ([name, handle]) => `${name}:${handle}`)];
  return (kernel) => (byCall.get(kernel) || byName.get(kernel.replace(/:\d+$/, "")) || [])
    .map((call) => Number(call[2]));
}

/**
 * @param {string[][]} mappings
 * @param {string[][][]} rows those of the three panes' records
 */
function provenanceLines(mappings, rows) {
  const [pre, post, code] = [nodeLocator(rows[0]), nodeLocator(rows[1]), kernelLocator(rows[2])];
  /** @type {(label: Label, from: typeof pre, to: typeof pre) => LineMap} */
  const lineMap = (label, from, to) => {
    const map = new Map();
    for (const [name, ...targets] of rowsWith(mappings, label)) {
      const lines = targets.flatMap((target) => to(target));
      for (const line of lines.length ? from(name) : []) {
        map.set(line, [...(map.get(line) || []), ...lines]);
      }
    }
    return map;
  };
  return {
    forward: [lineMap("pre to post", pre, post), lineMap("post to code", post, code)],
    backward: [lineMap("post to pre", post, pre), lineMap("code to post", code, post)],
  };
}

/**
 * The lines of each pane that go with one line of one pane.
 * @param {ReturnType<typeof provenanceLines>} maps
 * @param {number} pane
 * @param {number} line
 */
function relatedLines({forward, backward}, pane, line) {
  /** @type {number[][]} */
  const related = [[], [], []];
  related[pane] = [line];
  for (let i = pane; i < 2; i++) related[i + 1] = related[i].flatMap((at) => forward[i].get(at) || []);
  for (let i = pane; i > 0; i--) {
    related[i - 1] = related[i].flatMap((at) => backward[i - 1].get(at) || []);
  }
  return related;
}

/**
 * @param {ReturnType<typeof provenanceLines>} maps
 * @param {string[][]} texts the lines of the three panes
 */
function provenancePanes(maps, texts) {
  /** @type {(pane: number, line: number) => void} */
  const pick = (pane, line) => relatedLines(maps, pane, line).forEach((lines, i) => {
    blocks[i].querySelectorAll(".picked").forEach((row) => row.classList.remove("picked"));
    const rows = /** @type {NodeListOf<HTMLElement>} */ (blocks[i].querySelectorAll(".row"));
    lines.forEach((at) => rows[at - 1].classList.add("picked"));
    if (i === pane || !lines.length) return;
    blocks[i].scrollTop = rows[Math.min(...lines) - 1].offsetTop - blocks[i].clientHeight / 3;
  });
  const blocks = texts.map((lines, pane) => codeBlock(lines, (line, i) => {
    const isMapped = relatedLines(maps, pane, i + 1).flat().length > 1;
    const row = el("div", {class: isMapped ? "row mapped" : "row", tabindex: isMapped && 0},
      el("span", {class: "at"}, i + 1), highlight(line));
    if (isMapped) row.addEventListener("focus", () => pick(pane, i + 1));
    return row;
  }, lines.length));
  return el("div", {class: "panes"}, ["Pre-grad graph", "Post-grad graph", "Generated code"]
    .map((title, i) => section(`pane-${i}`, title, blocks[i])));
}

/**
 * @param {Compile} compile
 * @param {number} wanted which of its graphs, from 0
 */
async function provenanceView(compile, wanted) {
  const sets = provenanceSets(compile);
  const heading = el("h1", {}, "Provenance of ", compileLink(compile.index));
  if (!sets[wanted]) {
    return [heading, el("p", {}, "This compile logged no node mappings. " +
      "Record it with INDUCTOR_PROVENANCE=1 and a cold cache.")];
  }
  const [{rows: mappings}] = await loadItems(sets[wanted].mappings);
  const texts = await Promise.all(sets[wanted].texts.map(async (artifact) =>
    (artifact ? await loadText(artifact) : "(not logged)").split("\n")));
  const rows = await Promise.all(sets[wanted].texts.map(async (artifact) =>
    (artifact ? (await loadItems(artifact))[0].rows : [])));
  return [
    el("div", {}, heading, el("div", {class: "tools"},
      sets.length > 1 && sets.map((_, graph) => (graph === wanted ? el("b", {}, `Graph ${graph + 1}`) :
        el("a", {href: routeTo({view: "provenance", compile: compile.index, graph})},
          `Graph ${graph + 1}`))),
      faint(mappings.length ?
        "Click or tab to a line with a blue number to mark its counterparts." :
        "PyTorch logged empty mappings for this graph."))),
    provenancePanes(provenanceLines(mappings, rows), texts),
  ];
}
