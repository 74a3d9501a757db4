// What torch.export could not prove or trace, and the expressions behind it.

/**
 * Python reuses object ids, so each stands for its latest record before the one that names it.
 * @param {Facts} facts
 * @param {unknown} id
 * @param {number} before
 * @param {Set<number>} seen
 * @returns {Child}
 */
function expressionTree(facts, id, before, seen) {
  let at = before - 1;
  const idOf = (/** @type {Item} */ {body}) => body.result_id || body.node_id;
  while (at >= 0 && (!id || idOf(facts.items[at]) !== id)) at--;
  if (at < 0 || seen.has(at)) return null;
  seen.add(at);
  const {body} = facts.items[at];
  return el("li", {}, el("code", {}, el("b", {}, String(body.result || body.symbol))), " ",
    faint(body.method ? `${body.method}(${[body.arguments].flat().join(", ")})` : "from data"),
    factStack(body, facts.files),
    el("ul", {}, [body.argument_ids].flat().map((next) => expressionTree(facts, next, at, seen))));
}

/**
 * @param {Compile} compile
 * @param {Artifact} issue
 */
async function exportIssueView(compile, issue) {
  const earlier = compile.artifacts.slice(0, compile.artifacts.indexOf(issue) + 1);
  const [[{body}], facts] =
    await Promise.all([loadItems(issue), loadFacts({...compile, artifacts: earlier})]);
  const [title, meaning, remedy] = RUN.export_advice[issue.name];
  const frame = body.frame_locals || {};
  const logged = facts.items.filter((item) => item.order < (issue.item || 0)).length;
  const tree = expressionTree(facts, body.expr_node_id, logged, new Set());
  /** @type {(id: string, heading: string, lines: string[]) => Child} */
  const part = (id, heading, lines) =>
    lines.length > 0 && section(id, heading, el("pre", {}, lines.join("\n")));
  /** @type {(values: any) => string[]} */
  const assignments = (values) => knownPairs(values).map((pair) => pair.join(" = "));
  return [
    problemCard(title, issue.text || title,
      el("p", {}, meaning, body.result && [" It was ", el("code", {}, String(body.result)), "."]),
      body.reason && el("p", {}, String(body.reason)), el("p", {class: "remedy"}, remedy)),
    part("user-stack", "Your code", frameLines(body.user_stack, facts.files)),
    part("locals", "Locals", assignments(frame.locals)),
    part("sources", "Symbols", assignments({...frame.symbols, ...body.symbol_to_sources})),
    tree && section("expression", "How the expression came about", el("ul", {class: "tree"}, tree)),
    part("torch-stack", "Whole stack", frameLines(body.stack, facts.files)),
  ];
}
