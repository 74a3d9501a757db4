// The findings, and the one sentence that says what the run's main problem is.

const SEVERITY_TONES = {error: "bad", warning: "warn", info: "plain"};

/** @param {Finding} finding */
function findingPlace(finding) {
  return (finding.file || finding.code) && el("p", {},
    el("code", {class: "faint"}, placeText(finding.file, finding.line)), " ",
    finding.code && el("code", {}, finding.code));
}

/**
 * Python to run before the first compile.
 * @param {{python: string} | undefined} fix
 */
function fixBlock(fix) {
  if (!fix) return null;
  const code = el("pre", {}, fix.python);
  const status = el("span", {class: "faint", role: "status"});
  // A page served over plain HTTP has no clipboard, so the code is selected as well.
  const copy = async () => {
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(fix.python);
    return "Copied";
  };
  return el("div", {class: "fix"}, code, el("div", {class: "tools"},
    button("Copy", () => copy().catch(() => "Selected: press Ctrl+C")
      .then((text) => fill(status, text))),
    faint("Run it once, before the first compile."), status));
}

/** @param {Finding} finding */
function findingBody(finding) {
  const shown = finding.compiles.slice(0, 24);
  const unlisted = finding.compiles.length - shown.length;
  return [
    findingPlace(finding),
    finding.details && el("ul", {}, finding.details.map((detail) => el("li", {}, detail))),
    finding.remedy && el("p", {class: "remedy"}, finding.remedy, " ",
      finding.url && untrustedLink(finding.url, "More")),
    fixBlock(finding.fix),
    shown.length > 0 && el("p", {}, faint("In "),
      shown.map((index, i) => [i > 0 && ", ", compileLink(index)]),
      unlisted > 0 && faint(` and ${countText(unlisted)} more`)),
  ];
}

/**
 * @param {Finding[]} findings
 * @param {number} pageSize
 */
function findingList(findings, pageSize) {
  const list = el("div");
  return [list, inPages(findings, pageSize, (finding) => fold([
    el("span", {}, badge(finding.kind.replace(/-/g, " "), SEVERITY_TONES[finding.severity])),
    el("span", {class: "clamped"}, finding.message, " ",
      !finding.message.includes(`:${finding.line}`) && shortPlace(finding.file, finding.line)),
    el("span", {class: "cost"}, finding.count > 1 && faint(`×${countText(finding.count)} `),
      finding.cost_s !== null && timeText(finding.cost_s),
      finding.saving_s && finding.saving_s !== finding.cost_s ?
        el("div", {class: "faint"}, `saves ~${timeText(finding.saving_s)}`) : null,
      finding.course && el("div", {class: "faint"}, finding.course)),
  ], () => findingBody(finding), "finding"), list)];
}

/**
 * The findings that occur in these processes, each with only their compiles listed.
 * @param {number[]} processes
 */
function findingsIn(processes) {
  const wanted = new Set(processes);
  const isWanted = (/** @type {number} */ index) => wanted.has(RUN.compiles[index].process);
  return RUN.findings.map((finding) => ({...finding, compiles: finding.compiles.filter(isWanted)}))
    .filter((finding) => finding.compiles.length > 0);
}

/** @param {number[]} processes */
function wholeRunNote(processes) {
  return processes.length < RUN.processes.length &&
    el("div", {class: "tools"}, faint("Counts and times are those of the whole run"));
}

function findingSection() {
  const kinds = groupBy(RUN.findings, (finding) => finding.kind);
  const list = el("div");
  const choice = el("select", {"aria-label": "Kind of finding"},
    el("option", {value: "all"}, `All ${countText(RUN.findings.length)}`),
    [...kinds].map(([kind, all]) => el("option", {value: kind}, `${kind} (${all.length})`)));
  const serious = RUN.findings.filter((finding) => finding.severity === "error");
  const others = RUN.findings.filter((finding) => finding.severity !== "error");
  const refresh = () => fill(list, findingList(kinds.get(choice.value) || [...serious, ...others],
    choice.value === "all" ? 6 : 25));
  choice.addEventListener("change", refresh);
  refresh();
  return RUN.findings.length > 0 && section("findings", "Findings",
    el("div", {class: "tools"}, kinds.size > 1 && choice,
      faint(serious.length ? "Errors first, then by" : "By", " the compile time that a fix would save")),
    list, RUN.fix && fold("All fixes, as one block", () => fixBlock(RUN.fix), "all-fixes"));
}

/**
 * @param {string} tone
 * @param {string} kicker
 * @param {string} title
 * @param {...Child} children
 */
function headlineCard(tone, kicker, title, ...children) {
  return el("section", {id: "headline", class: tone}, el("p", {class: "kicker"}, kicker),
    el("h1", {class: "clamped", title}, title), children);
}

function headline() {
  const {severity, label, title, detail, remedy, finding} = RUN.headline;
  return headlineCard(SEVERITY_TONES[severity], label, title,
    finding !== null && findingPlace(RUN.findings[finding]),
    detail && el("p", {class: "clamped"}, detail), remedy && el("p", {class: "remedy"}, remedy),
    finding !== null && fixBlock(RUN.findings[finding].fix));
}
