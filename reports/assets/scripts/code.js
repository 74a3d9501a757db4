// Shows an artifact, with line numbers, links to lines and highlighting.

const LINES_AT_FIRST = 4000;
const LONGEST_HIGHLIGHTED = 4000;

/** One pattern serves Python, C++ and JSON, a line at a time. Its groups follow TOKEN_CLASSES. */
const TOKEN = new RegExp([
  /((?:^|\s)(?:#(?!include|define|pragma|if|endif)|\/\/ (?![\w(]+[,)])).*)/,
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
  /\b(class|def|return|import|from|with|as|if|else|elif|for|in|while|del|assert|raise|lambda)\b/,
  /\b(extern|const|auto|void|static|struct|template|float|double|int|int64_t|bool)\b/,
  /\b(\d+(?:\.\d+)?(?:e[-+]?\d+)?L?|None|True|False|null|true|false)\b/,
].map((part) => part.source).join("|"), "g");
const TOKEN_CLASSES = ["", "comment", "string", "keyword", "keyword", "literal"];

/** @param {string} line */
function highlight(line) {
  if (line.length > LONGEST_HIGHLIGHTED) return [line];
  /** @type {Child[]} */
  const parts = [];
  let done = 0;
  for (const match of line.matchAll(TOKEN)) {
    const kind = TOKEN_CLASSES[match.findIndex((group, i) => i > 0 && group)];
    parts.push(line.slice(done, match.index), el("span", {class: kind}, match[0]));
    done = (match.index || 0) + match[0].length;
  }
  return [...parts, line.slice(done)];
}

/**
 * @template T
 * @param {T[]} lines
 * @param {(line: T, index: number) => Child} build
 * @param {number} needed lines that must be there from the start
 */
function codeBlock(lines, build, needed = 0) {
  const holder = el("div", {class: "lines"});
  return el("div", {class: "code", tabindex: 0}, holder,
    inPages(lines, Math.max(LINES_AT_FIRST, needed + 100), build, holder));
}

/**
 * @param {string} text
 * @param {string} route of the page, to which a line's link adds "&L12"
 * @param {number} picked a line number, or 0
 */
function numberedCode(text, route, picked) {
  const block = codeBlock(text.split("\n"), (line, i) =>
    el("div", {class: i + 1 === picked ? "row picked wanted" : "row"},
      el("a", {class: "at", href: `${route}&L${i + 1}`, tabindex: -1}, i + 1), highlight(line)),
  picked);
  block.addEventListener("click", (event) => {
    const link = event.target;
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.replaceState(null, "", link.hash);
    block.querySelectorAll(".picked").forEach((row) => row.classList.remove("picked"));
    if (link.parentElement) link.parentElement.classList.add("picked");
  });
  return block;
}

/**
 * @param {Compile} compile
 * @param {Artifact} artifact
 * @param {number} line
 */
async function fileView(compile, artifact, line) {
  if (artifact.role === "export_issue") return exportIssueView(compile, artifact);
  const text = await loadText(artifact);
  const others = listedArtifacts(compile).filter((other) => other.chunk && other !== artifact);
  const compare = el("select", {"aria-label": "Compare with"}, el("option", {}, "Choose a file"),
    others.map((other) => el("option", {}, [groupName(other), other.name].join(" ").trim())));
  return [
    el("div", {}, el("h1", {}, artifact.name), el("div", {class: "tools"},
      compileLink(compile.index), faint(groupName(artifact)), plainLink(artifact),
      earlierFormLink(compile, artifact),
      others.length > 0 && [compare, button("Compare", () => {
        const other = others[compare.selectedIndex - 1];
        if (other) location.hash = diffRoute(compile, other, artifact);
      })])),
    el("section", {}, numberedCode(text, artifactRoute(compile.index, artifact), line)),
  ];
}
