// The matmul shapes, and how their runtime estimates compare with a roofline and with real times.

/** @param {Count | undefined} nanos */
function nanosText(nanos) {
  return typeof nanos === "number" ? fineTimeText(nanos / 1e9) : "";
}

/** @param {number} ratio */
function ratioText(ratio) {
  return `${Number(ratio.toPrecision(3)).toLocaleString("en-US", {maximumFractionDigits: 9})}×`;
}

/**
 * A column that is empty, not "unknown", for shapes without the value.
 * @template T
 * @param {string} title
 * @param {(row: T) => Count | undefined} value
 * @param {(value: number, row: T) => Child} cell
 * @returns {Column<T>}
 */
function figureColumn(title, value, cell) {
  const known = (/** @type {T} */ row) => {
    const figure = value(row);
    return figure === undefined ? null : figure;
  };
  return {title, numeric: true, value: known, cell: (row) => {
    const figure = known(row);
    return figure !== null && cell(figure, row);
  }};
}

/** @returns {Column<Matmul>[]} */
function matmulColumns() {
  return [
    {title: "Key", value: (each) => each.key, cell: (each) => el("code",
      {title: `batch ${countText(each.batch)}, m ${countText(each.m)}, n ${countText(each.n)}, ` +
        `k ${countText(each.k)}`}, each.key)},
    {title: "Type", value: (each) => [each.dtype, each.layout].filter(Boolean).join(" ")},
    placeColumn("Place"),
    countColumn("Sites", (each) => each.count),
  ];
}

/** @param {Matmul[]} matmuls */
function compileMatmulSection(matmuls) {
  return matmuls.length > 0 && section("matmuls", "Matmuls", dataTable(matmuls,
    [...matmulColumns(), figureColumn("Estimate", (each) => each.estimate_ns, nanosText)]));
}

/** @param {Shape} shape */
function shapeRemarks({problem, implausible, measured, replay}) {
  const {speedup, clear} = (replay && replay.padded) || {};
  return [
    implausible && "implausible",
    [measured, replay].some((time) => time && time.misestimated) ? "misestimated" :
      [measured, replay].some((time) => time && time.outlier && time.misestimated === undefined) &&
        "outlier",
    replay && replay.extrapolated && "extrapolated",
    speedup && `padded${RUN.machine && RUN.machine.on_gpu ? "" : ", on a CPU"}: ` +
      `${clear ? `${ratioText(speedup)} as fast` : "no clear change"}`,
    replay && !replay.skipped && !replay.verified && "wrong product",
    replay && replay.skipped ? `skipped: ${replay.skipped}` : problem,
  ].filter(Boolean).join(", ");
}

/** @returns {Column<Work>[]} */
function workColumns() {
  return [
    figureColumn("FLOPs", (work) => work.flops, (flops) => metricText(flops, "")),
    figureColumn("Share", (work) => work.share, (share) => shareText(share, 1)),
    {title: "Bound by", value: (work) => work.bound && work.bound.replace("-bound", "")},
    figureColumn("Of time", (work) => work.time_share, (share) => shareText(share, 1)),
  ];
}

function otherOpTable() {
  /** @type {Column<OtherOp>[]} */
  const columns = [
    codeColumn("Op", (each) => each.op),
    {title: "Operands", value: (each) => each.sizes},
    {title: "Type", value: (each) => each.dtype},
    placeColumn("Place"),
    countColumn("Sites", (each) => each.count),
    ...workColumns(),
  ];
  return RUN.other_ops.length > 0 && el("div", {id: "other-ops"},
    el("h3", {}, "Attention and convolutions"), dataTable(RUN.other_ops, columns, {sortBy: "Share"}));
}

/** @param {Shape} shape */
function shapeCompiles(shape) {
  const [first] = shape.compiles;
  const index = RUN.compiles.findIndex((row) => row.id === first.id && row.epoch === first.epoch &&
    RUN.processes[row.process].rank === first.rank);
  return [index >= 0 && compileLink(index, false), shape.compiles.length > 1 && faint(" …")];
}

/**
 * The time from a profile or from autotuning. A saved replay has a column and a plot of its own.
 * @param {Shape} shape
 */
function ownTime({measured, measured_ns}) {
  return measured && measured.source !== "replay" ? measured_ns : null;
}

function shapeTable() {
  /** @type {Column<Shape>[]} */
  const columns = [
    ...matmulColumns(),
    {title: "Compile", value: (shape) => shape.compiles.map(({id}) => id).join(" "),
      cell: (shape) => shape.compiles.length > 0 && shapeCompiles(shape)},
    ...workColumns(),
    figureColumn("Estimate", (shape) => shape.estimate_ns, nanosText),
    figureColumn("Of roofline", (shape) => shape.estimate_factor, ratioText),
    figureColumn("Measured", ownTime, nanosText),
    figureColumn("Replayed", ({replay}) => replay && replay.median_ns, nanosText),
    {title: "Remarks", value: shapeRemarks},
  ];
  return dataTable(RUN.matmuls, columns, {filter: "shapes", sortBy: "Share"});
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child} plot
 * @param {...Child} caption
 */
function plotFigure(id, title, plot, ...caption) {
  return plot && el("div", {id}, el("h3", {}, title), plot, el("p", {class: "faint"}, caption));
}

/**
 * @typedef {object} Timed a shape with one of its times
 * @property {Shape} shape
 * @property {Count | undefined} nanos
 * @property {unknown} standsOut
 */

/**
 * Points for those that stand out and then for the heaviest, which are the ones that get names.
 * @param {Timed[]} rows
 * @param {(row: Timed) => [number, number, string]} placeOf x, y and a tooltip
 * @returns {Point[]}
 */
function namedPoints(rows, placeOf) {
  const heaviest = 3;
  const weight = (/** @type {Timed} */ {shape}) => shape.time_share || shape.share || 0;
  const ranked = rows.filter(({nanos}) => nanos).sort((a, b) => weight(b) - weight(a));
  return [...ranked.filter((row) => row.standsOut), ...ranked.filter((row) => !row.standsOut)]
    .map((row, index) => {
      const [x, y, about] = placeOf(row);
      const isNamed = row.standsOut || index < heaviest;
      return {x, y, tone: row.standsOut ? "bad" : "plain", title: `${row.shape.key}: ${about}`,
        name: isNamed ? row.shape.key.replace(/^aten\./, "") : ""};
    });
}

/**
 * @param {Timed[]} rows
 * @param {(shape: Shape) => Count | undefined} peakOf in GFLOP/s
 * @param {Count} bandwidth in GB/s
 */
function rooflinePlot(rows, peakOf, bandwidth) {
  const shapes = rows.filter(({nanos}) => nanos).map(({shape}) => shape);
  const roofs = [...groupBy(shapes, (shape) => String(peakOf(shape))).values()].flatMap((group) => {
    const peak = peakOf(group[0]);
    const dtypes = [...new Set(group.map((shape) => shape.dtype || "float32"))].join(", ");
    return !peak || !bandwidth ? [] : [{knee: peak / bandwidth,
      label: `${dtypes}: ${metricText(peak * 1e9, "FLOP/s")}`,
      y: (/** @type {number} */ x) => Math.min(peak, x * bandwidth) * 1e9}];
  });
  return logPlot(namedPoints(rows, ({shape, nanos}) => {
    const rate = ((shape.flops || 0) / (nanos || 0)) * 1e9;
    return [shape.intensity || 0, rate, metricText(rate, "FLOP/s")];
  }),
  {title: "FLOPs for each byte", text: (value) => metricText(value, "")},
  {title: "FLOP/s", text: (value) => metricText(value, "")}, roofs);
}

function deviceRoofline() {
  const {device} = RUN;
  if (!device) return null;
  const hasEstimates = RUN.matmuls.some((shape) => shape.estimate_ns);
  const rows = RUN.matmuls.map((shape) => ({shape, standsOut: shape.implausible,
    nanos: hasEstimates ? shape.estimate_ns : shape.roofline_ns}));
  const name = device.name || "your figures";
  return plotFigure("device-roofline",
    `${hasEstimates ? "Estimates" : "Shapes"} on the roofline of ${name}`,
    rooflinePlot(rows, (shape) => (shape.peak_tflops || 0) * 1e3, device.bandwidth_gbs),
    "Memory limits the shapes under the slope, and compute those under the flat part. ",
    hasEstimates && "An estimate belongs on the line, and red ones are implausibly far from it. ",
    `Device: ${name}, ${device.chosen_because}.`);
}

function machineRoofline() {
  const {machine} = RUN;
  const rows = RUN.matmuls.map((shape) => ({shape, nanos: shape.replay && shape.replay.median_ns,
    standsOut: shape.replay && !shape.replay.verified}));
  return machine && plotFigure("machine-roofline", `Replay on the roofline of ${machine.label}`,
    rooflinePlot(rows, ({replay}) => replay && replay.peak_gflops, machine.bandwidth_gbs),
    "The peak and the bandwidth were measured there. A shape that fits in a cache can be above the " +
    "slope.");
}

/**
 * @param {Timed[]} rows
 * @param {(shape: Shape) => Count | undefined} expectedOf in nanoseconds
 * @param {string} expected
 * @param {number} scale of the line that points lie on if the two agree
 */
function pairPlot(rows, expectedOf, expected, scale) {
  return logPlot(namedPoints(rows.filter(({shape}) => expectedOf(shape)), ({shape, nanos}) =>
    [expectedOf(shape) || 0, nanos || 0, `${nanosText(nanos)} against ${nanosText(expectedOf(shape))}`]),
  {title: expected, text: nanosText}, {title: "Measured", text: nanosText},
  [{label: scale === 1 ? "equal" : ratioText(scale), y: (x) => x * scale}]);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Agreement | undefined} agreement
 * @param {(shape: Shape) => [Count | undefined, Judged | undefined]} timeOf
 * @param {Child} [caveat]
 */
function agreementFigure(id, title, agreement, timeOf, caveat) {
  if (!agreement) return null;
  const {shapes, rank_correlation, scale, absolute} = agreement;
  const rows = RUN.matmuls.map((shape) => {
    const [nanos, judged] = timeOf(shape);
    return {shape, nanos, standsOut: judged && (absolute ? judged.misestimated : judged.outlier)};
  });
  return plotFigure(id, title,
    pairPlot(rows, (shape) => shape.estimate_ns, "Logged estimate", absolute ? 1 : scale || 1),
    counted(shapes, "shape"),
    rank_correlation !== null && `, rank correlation ${rank_correlation.toFixed(2)}`,
    scale !== null && `, typically ${ratioText(scale)} the estimate`,
    absolute && ". The times are of the device that the estimates are for",
    rows.some((row) => row.standsOut) && ". Red ones are over 3× off the line", ". ", caveat);
}

function agreementFigures() {
  const replayed = RUN.matmuls.map((shape) =>
    ({shape, nanos: shape.replay && shape.replay.median_ns, standsOut: false}));
  return [
    agreementFigure("estimate-measured", "Estimates against your own times", RUN.measured_agreement,
      (shape) => [ownTime(shape), shape.measured]),
    agreementFigure("estimate-replayed", "Estimates against the replay", RUN.replay_agreement,
      ({replay}) => [replay && replay.median_ns, replay],
      RUN.machine && !RUN.machine.on_gpu &&
        "A CPU cannot confirm a GPU's absolute times, only their order."),
    plotFigure("predicted-replayed", "Inductor's formula against the replay",
      pairPlot(replayed, ({replay}) => replay && replay.predicted_ns, "Predicted", 1),
      "The formula, with the peak and the bandwidth that the replay measured."),
  ];
}

function unknownTimeNote() {
  const work = [...RUN.matmuls, ...RUN.other_ops].filter(({flops}) => flops !== 0);
  const unknown = work.filter(({bound}) => !bound).length;
  return unknown > 0 && unknown < work.length && el("p", {class: "faint"},
    `The shares of time leave out ${counted(unknown, "op")} whose size, dtype or peak is unknown.`);
}

function matmulSection() {
  return RUN.matmuls.length + RUN.other_ops.length > 0 && section("matmuls", "Matmuls",
    RUN.matmuls.length > 0 && shapeTable(), otherOpTable(), unknownTimeNote(),
    RUN.matmul_notes.map((note) => el("p", {class: "faint"}, note)),
    el("div", {class: "columns"}, deviceRoofline(), machineRoofline(), agreementFigures()),
    !RUN.machine && RUN.matmuls.length > 0 && el("p", {class: "faint"},
      el("code", {}, "pt2scope report --replay"), " also times these shapes, and ",
      el("code", {}, "--backend torch"), " does so on your GPU."));
}
