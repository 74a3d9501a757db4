// Compile time by module and by source line, as a picture that zooms.

/** @type {Record<string, keyof Cost>} */
const COST_MEASURES = {"Compile time": "time_s", "Graph nodes": "nodes", "Guards": "guards",
  "Kernels": "kernels", "Kernel compile time": "kernel_time_s"};

const NARROWEST_BOX = 0.002; // of the picture's width

/**
 * @param {string} label
 * @param {CostNode[]} children
 * @returns {CostNode}
 */
function costGroup(label, children, note = "") {
  /** @type {Cost} */
  const cost = {time_s: null, nodes: null, guards: null, kernels: null, kernel_time_s: null};
  for (const key of Object.values(COST_MEASURES)) {
    const known = children.map((child) => child.cost[key]).filter((value) => value !== null);
    if (known.length) cost[key] = known.reduce((sum, value) => Number(sum) + Number(value));
  }
  return {label, note, cost, children, measured: children.every((child) => child.measured)};
}

function moduleTree() {
  /** @type {CostNode[][]} the lists of children that are open, by depth */
  const open = [[]];
  for (const row of RUN.costs.modules) {
    const type = row.depth ? row.class : baseName(placeText(row.file, row.line));
    const note = [row.instances > 1 && `${row.instances} ×`, type].filter(Boolean).join(" ");
    open[row.depth + 1] = [];
    open[row.depth].push({label: row.name || "?", note, measured: row.measured, cost: row,
      children: open[row.depth + 1]});
  }
  return costGroup("All compiles", open[0]);
}

function lineTree() {
  return costGroup("All traced lines", [...groupBy(RUN.costs.lines, (row) => row.file)].map(
    ([file, rows]) => costGroup(baseName(file) || file, rows.map((row) =>
      ({label: `line ${row.line}`, note: row.code || "", measured: false, cost: row, children: []})))));
}

/** @param {CostNode} node */
function costText({label, note, measured, cost}) {
  const mark = measured ? "" : "~";
  return `${label}${note && ` (${note})`}: ` + [
    mark + timeText(cost.time_s), shareText(cost.time_s, RUN.costs.compile_s),
    cost.nodes !== null && counted(cost.nodes, "node"),
    cost.guards !== null && counted(cost.guards, "guard"),
    cost.kernels && `${mark}${Number(cost.kernels.toFixed(1))} kernels, ` +
      `compiled in ${mark}${timeText(cost.kernel_time_s)}`,
  ].filter(Boolean).join(", ");
}

/** Each box is as wide as its cost, with its parts below it. A click makes it the whole width. */
function costPicture() {
  const trees = {"By module": moduleTree(), "By source line": lineTree()};
  /** @type {(label: string, names: string[]) => HTMLSelectElement} */
  const menu = (label, names) =>
    el("select", {"aria-label": label}, names.map((name) => el("option", {}, name)));
  const grouping = menu("Grouping", Object.keys(trees).slice(0, RUN.costs.lines.length ? 2 : 1));
  const measure = menu("Width", Object.keys(COST_MEASURES).filter((name) =>
    trees["By module"].cost[COST_MEASURES[name]]));
  const [picture, trail] = [el("div", {class: "icicle"}), el("span", {class: "tools trail"})];
  const readout = el("div", {class: "readout faint", role: "status"}, "Click a box to zoom in on it.");
  let path = [trees["By module"]];
  /** @param {CostNode} node */
  const size = (node) => node.cost[COST_MEASURES[measure.value]] || 0;

  /**
   * @param {CostNode[]} to the node, after its ancestors
   * @param {number} share of its parent
   * @returns {HTMLElement}
   */
  function box(to, share) {
    const node = to[to.length - 1];
    const isCounted = ["nodes", "guards"].includes(COST_MEASURES[measure.value]);
    const face = el("button", {type: "button", class: !node.measured && !isCounted && "shared",
      title: costText(node)}, el("b", {}, node.label), node.note && ` · ${node.note}`);
    face.style.setProperty("--hue", String((210 + 37 * (to.length - 1)) % 360));
    face.addEventListener("click", () => zoomTo(to));
    for (const type of ["pointerenter", "focus"]) {
      face.addEventListener(type, () => fill(readout, costText(node)));
    }
    const least = NARROWEST_BOX * size(path[path.length - 1]);
    const element = el("div", {}, face, el("div", {class: "parts"},
      node.children.filter((child) => size(child) > least).sort((a, b) => size(b) - size(a))
        .map((child) => box([...to, child], size(child) / size(node)))));
    element.style.width = `${100 * share}%`;
    return element;
  }

  /** @param {CostNode[]} to */
  function zoomTo(to) {
    const hadFocus = [picture, trail].some((part) => part.contains(document.activeElement));
    path = to;
    fill(picture, box(path, 1));
    fill(trail, path.slice(0, -1).map((node, i) =>
      button(node.label, () => zoomTo(to.slice(0, i + 1)))));
    if (hadFocus) picture.querySelector("button")?.focus({preventScroll: true});
  }

  grouping.addEventListener("change", () => zoomTo([Object.values(trees)[grouping.selectedIndex]]));
  measure.addEventListener("change", () => zoomTo(path));
  zoomTo(path);
  return el("div", {class: "chart"}, el("div", {class: "tools"}, grouping, measure, trail),
    picture, readout);
}

function costSection() {
  /** @type {(title: string, value: (row: LineCost) => Count) => Column<LineCost>} */
  const sharedTime = (title, value) =>
    ({title, value, numeric: true, cell: (row) => `~${timeText(value(row))}`});
  return RUN.costs.modules.some((row) => row.time_s) && section("costs", "Cost by your own code",
    costPicture(), el("p", {class: "faint"}, RUN.costs_method, " Hatched boxes are shared out."),
    RUN.costs.lines.length > 0 && dataTable(RUN.costs.lines, [
      placeColumn("Line"),
      codeColumn("Code", (row) => row.code),
      countColumn("Nodes", (row) => row.nodes),
      countColumn("Guards", (row) => row.guards),
      {title: "Kernels", numeric: true, value: (row) => row.kernels,
        cell: (row) => row.kernels !== null && `~${row.kernels.toFixed(1)}`},
      sharedTime("Time", (row) => row.time_s),
    ], {filter: "lines", sortBy: "Time", pageSize: 6}));
}

function tritonSection() {
  const sum = RUN.triton_totals.reduce((total, stage) => total + stage.time_s, 0);
  return RUN.triton_totals.length > 0 && section("triton", "Triton's stages, over all workers",
    dataTable(RUN.triton_totals, [
      codeColumn("Stage", (stage) => stage.stage),
      countColumn("Compiles", (stage) => stage.count),
      timeColumn("Time", (stage) => stage.time_s),
      {title: "", numeric: true, value: (stage) => stage.time_s,
        cell: (stage) => shareBar(stage.time_s, sum)},
    ], {sortBy: "Time"}));
}
