// What torch.export could not prove or trace, and the expressions behind it.

/**
 * Python reuses object ids, so each stands for its latest record before the one that names it.
 * @param {Facts} facts
 * @param {string} id
 * @param {number} before
 * @param {Set<number>} seen
 * @returns {Child}
 */
function expressionTree(facts, id, before, seen) {
  let at = before - 1;
  while (at >= 0 && (!id || textWith(facts.items[at].rows, "id") !== id)) at--;
  if (at < 0 || seen.has(at)) return null;
  seen.add(at);
  const {rows} = facts.items[at];
  const method = textWith(rows, "method");
  const operands = rowsWith(rows, "argument ids").flat();
  return el("li", {},
    el("code", {}, el("b", {}, textWith(rows, "result") || textWith(rows, "Symbol"))), " ",
    faint(method ? `${method}(${textWith(rows, "arguments")})` : "from data"),
    factStack(rows, facts.files),
    el("ul", {}, operands.map((next) => expressionTree(facts, next, at, seen))));
}

/**
 * @param {Compile} compile
 * @param {Artifact} issue
 */
async function exportIssueView(compile, issue) {
  const earlier = compile.artifacts.slice(0, compile.artifacts.indexOf(issue) + 1);
  const [[{rows}], facts] =
    await Promise.all([loadItems(issue), loadFacts({...compile, artifacts: earlier})]);
  const [title, meaning, remedy] = RUN.export_advice[issue.name];
  const [result, reason] = [textWith(rows, "result"), textWith(rows, "Reason")];
  const logged = facts.items.filter((item) => item.order < (issue.item || 0)).length;
  const tree = expressionTree(facts, textWith(rows, "expression id"), logged, new Set());
  /** @type {(id: string, heading: string, lines: string[]) => Child} */
  const part = (id, heading, lines) =>
    lines.length > 0 && section(id, heading, el("pre", {}, lines.join("\n")));
  /** @type {(label: Label) => string[]} a later value of a name replaces an earlier one */
  const assignments = (label) => [...new Map(rowsWith(rows, label)
    .map(([name, ...values]) => [name, `${name} = ${values.join(", ")}`])).values()];
  return [
    problemCard(title, issue.text || title,
      el("p", {}, meaning, result && [" It was ", el("code", {}, result), "."]),
      reason && el("p", {}, reason), el("p", {class: "remedy"}, remedy)),
    part("user-stack", "Your code", userFrameLines(rows, facts.files)),
    part("locals", "Locals", assignments("local")),
    part("sources", "Symbols", assignments("symbol")),
    tree && section("expression", "How the expression came about", el("ul", {class: "tree"}, tree)),
    part("torch-stack", "Whole stack", frameLines(rowsWith(rows, "frame"), facts.files)),
  ];
}
