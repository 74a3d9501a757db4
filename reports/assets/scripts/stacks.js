// The tree of all compiles' stacks.

/** @typedef {{children: Map<string, StackNode>, compiles: number[], inTorch?: boolean}} StackNode */

/** @param {Maybe} outcome */
function outcomeBadge(outcome) {
  return badge(outcome, outcome === "ok" ? "good" : outcome === "recompile" ? "warn" : "bad");
}

/**
 * A chain of frames with no branch stays at one depth.
 * @param {string} frame
 * @param {StackNode} node
 * @returns {Child}
 */
function stackBranch(frame, node) {
  const lines = [];
  for (;;) {
    const links = el("span");
    const more = inPages(node.compiles, 24, (index) =>
      [" ", compileLink(index), outcomeBadge(RUN.compiles[index].outcome)], links);
    lines.push(el("div", {}, el("code", {class: node.inTorch && "faint"}, frame), links, more));
    if (node.children.size !== 1) break;
    [[frame, node]] = node.children;
  }
  return el("li", {}, lines, stackBranches(node));
}

/**
 * @param {StackNode} node
 * @returns {Child}
 */
function stackBranches(node) {
  const list = el("ul");
  return node.children.size > 0 &&
    [list, inPages([...node.children], 100, (child) => stackBranch(...child), list)];
}

/** @param {boolean} withTorch whether to show PyTorch's own frames */
async function stackView(withTorch) {
  /** @type {StackScript} */
  const script = await loadScript("data/stacks.js");
  /** @type {StackNode} */
  const root = {children: new Map(), compiles: []};
  const torchFrames = new Set(script.torch_frames);
  script.compiles.forEach(({stack}, index) => {
    const frames = stack === undefined ? [] : script.lists[stack].map((at) => script.strings[at]);
    let node = root;
    frames.forEach((frame, depth) => {
      const inTorch = torchFrames.has(frame);
      if (!withTorch && inTorch && depth < frames.length - 1) return;
      const child = node.children.get(frame) || {children: new Map(), compiles: [], inTorch};
      node.children.set(frame, child);
      node = child;
    });
    node.compiles.push(index);
  });
  return [
    el("div", {}, el("h1", {}, "Where compiles started"),
      el("a", {href: routeTo({view: "stacks", torch: withTorch ? null : 1})},
        `${withTorch ? "Hide" : "Show"} PyTorch's own frames`)),
    el("section", {class: "tree", id: "stack-tree"},
      stackBranches(root) || "These logs have no stacks. TORCH_TRACE records them."),
  ];
}
