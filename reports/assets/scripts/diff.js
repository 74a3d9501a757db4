// The difference between two artifacts, such as a graph before and after a pass.

const DIFF_CONTEXT = 3;

/** @typedef {{mark: " " | "-" | "+", text: string, before: number, after: number}} DiffLine */

/**
 * The same graph before the pass that made `artifact`, if the log has it.
 * @param {Artifact[]} artifacts
 * @param {Artifact} artifact
 */
function earlierForm(artifacts, artifact) {
  /** @type {[RegExp, string][]} */
  const pairs = [[/^after_/, "before_"], [/^inductor_post_grad_graph$/, "before_post_grad_graph"],
    [/^fx_graph_transformed/, "fx_graph_readable"], [/^ir_post_fusion/, "ir_pre_fusion"],
    [/_MODIFIED_BYTECODE$/, "_ORIGINAL_BYTECODE"]];
  const pair = pairs.find(([pattern]) => pattern.test(artifact.name));
  if (!pair || !artifact.chunk) return undefined;
  const name = artifact.name.replace(...pair);
  const fitting = artifacts.filter((other) =>
    other.name === name && groupName(other) === groupName(artifact));
  const earlier = fitting.filter((other) => artifacts.indexOf(other) < artifacts.indexOf(artifact));
  return earlier.pop() || fitting[0];
}

/**
 * @param {Compile} compile
 * @param {Artifact} before
 * @param {Artifact} after
 */
function diffRoute({index, artifacts}, before, after) {
  return routeTo({view: "diff", compile: index, before: artifacts.indexOf(before),
    after: artifacts.indexOf(after)});
}

/**
 * @param {Compile} compile
 * @param {Artifact} artifact
 */
function earlierFormLink(compile, artifact) {
  const before = earlierForm(listedArtifacts(compile), artifact);
  return before && el("a", {href: diffRoute(compile, before, artifact)}, `diff from ${before.name}`);
}

/**
 * The longest run, in order on both sides, of lines that each side has exactly once. Graph lines
 * name their node, so nearly all are such lines.
 * @param {string[]} a
 * @param {string[]} b
 * @param {number[]} window start and end in `a`, then in `b`
 */
function anchorLines(a, b, [aStart, aEnd, bStart, bEnd]) {
  /** @type {(lines: string[], start: number, end: number) => Map<string, number>} */
  const placesOf = (lines, start, end) => {
    const places = new Map();
    for (let i = start; i < end; i++) places.set(lines[i], places.has(lines[i]) ? -1 : i);
    return places;
  };
  const inB = placesOf(b, bStart, bEnd);
  /** @typedef {{i: number, j: number, previous?: Link}} Link */
  /** @type {Link[]} the best last link for each length of run */
  const tails = [];
  for (const [line, i] of placesOf(a, aStart, aEnd)) {
    const j = inB.get(line);
    if (i < 0 || j === undefined || j < 0) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tails[middle].j < j) low = middle + 1;
      else high = middle;
    }
    tails[low] = {i, j, previous: tails[low - 1]};
  }
  const anchors = [];
  for (let link = tails.pop(); link; link = link.previous) anchors.push(link);
  return anchors.reverse();
}

/**
 * @param {string[]} a
 * @param {string[]} b
 */
function diffLines(a, b) {
  /** @type {DiffLine[]} */
  const lines = [];
  let [i, j] = [0, 0];
  const same = () => lines.push({mark: " ", text: a[i], before: ++i, after: ++j});
  /** @type {(aEnd: number, bEnd: number) => void} */
  const compareUpTo = (aEnd, bEnd) => {
    while (i < aEnd && j < bEnd && a[i] === b[j]) same();
    let tail = 0;
    for (; aEnd > i && bEnd > j && a[aEnd - 1] === b[bEnd - 1]; tail++) {
      aEnd--;
      bEnd--;
    }
    const anchors = anchorLines(a, b, [i, aEnd, j, bEnd]);
    for (const anchor of anchors) {
      compareUpTo(anchor.i, anchor.j);
      same();
    }
    if (anchors.length) compareUpTo(aEnd, bEnd);
    while (i < aEnd) lines.push({mark: "-", text: a[i], before: ++i, after: 0});
    while (j < bEnd) lines.push({mark: "+", text: b[j], before: 0, after: ++j});
    while (tail--) same();
  };
  compareUpTo(a.length, b.length);
  return lines;
}

/**
 * Replaces each long run of unchanged lines with its length.
 * @param {DiffLine[]} lines
 */
function withoutUnchanged(lines) {
  /** @type {(DiffLine | number)[]} */
  const shown = [];
  lines.forEach((line, at) => {
    const near = lines.slice(Math.max(at - DIFF_CONTEXT, 0), at + DIFF_CONTEXT + 1);
    const last = shown[shown.length - 1];
    if (near.some((other) => other.mark !== " ")) shown.push(line);
    else if (typeof last === "number") shown[shown.length - 1] = last + 1;
    else shown.push(1);
  });
  return shown;
}

/** @param {DiffLine | number} line */
function diffRow(line) {
  if (typeof line === "number") {
    return el("div", {class: "row gap"}, `  ⋯ ${counted(line, "unchanged line")}`);
  }
  return el("div", {class: `row ${{" ": "", "-": "removed", "+": "added"}[line.mark]}`},
    el("span", {class: "at"}, line.before || ""), el("span", {class: "at"}, line.after || ""),
    `${line.mark} `, highlight(line.text));
}

/**
 * @param {Compile} compile
 * @param {Artifact} before
 * @param {Artifact} after
 */
async function diffView(compile, before, after) {
  const [a, b] = await Promise.all([before, after].map(loadText));
  const lines = diffLines(a.split("\n"), b.split("\n"));
  /** @param {string} mark */
  const marked = (mark) => countText(lines.filter((line) => line.mark === mark).length);
  return [
    el("div", {},
      el("h1", {}, artifactLink(compile.index, before), " → ", artifactLink(compile.index, after)),
      el("div", {class: "tools"}, compileLink(compile.index), a === b ? badge("no change") :
        [badge(`${marked("-")} removed`, "bad"), badge(`${marked("+")} added`, "good")])),
    el("section", {}, codeBlock(withoutUnchanged(lines), diffRow)),
  ];
}
