// Bars on a time axis that zooms and pans. Times are in nanoseconds.

const LANE_HEIGHT = 20;
const AXIS_HEIGHT = 20;
const MOST_TRACKS = 12;
const SHORTEST_VIEW = 1000;

/** @typedef {{from: number, to: number, gutter: number, width: number}} Viewport */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {number} height
 */
function drawAxis(pen, {from, to, gutter, width}, height) {
  const rough = (to - from) / Math.max((width - gutter) / 110, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) || 10);
  const [unit, name] = to < 1e8 ? [1e6, "ms"] : [1e9, "s"];
  const decimals = Math.min(Math.max(-Math.floor(Math.log10(step / unit)), 0), 9);
  for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
    const x = gutter + ((tick * step - from) / (to - from)) * (width - gutter);
    pen.globalAlpha = 0.15;
    pen.fillRect(x, 0, 1, height);
    pen.globalAlpha = 0.7;
    pen.fillText(`${((tick * step) / unit).toFixed(decimals)} ${name}`, x + 4, AXIS_HEIGHT / 2);
  }
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {Bar[]} bars later ones are drawn over earlier ones
 */
function drawBars(pen, {from, to, gutter, width}, bars) {
  const scale = (width - gutter) / (to - from);
  /** @type {number[]} in each lane, the pixel of the last bar that was thinner than one */
  const lastSliver = [];
  for (const bar of bars) {
    if (bar.start > to || bar.start + bar.duration < from) continue;
    const left = gutter + Math.max(bar.start - from, 0) * scale;
    const size = gutter + (Math.min(bar.start + bar.duration, to) - from) * scale - left;
    if (size < 1 && lastSliver[bar.lane] === Math.floor(left)) continue;
    if (size < 1) lastSliver[bar.lane] = Math.floor(left);
    const top = AXIS_HEIGHT + bar.lane * LANE_HEIGHT;
    pen.fillStyle = bar.colour;
    pen.fillRect(left, top, Math.max(size - (bar.label ? 1 : 0), 1), LANE_HEIGHT - 2);
    const room = Math.floor((size - 8) / 6.6);
    if (room < 3 || !bar.label) continue;
    pen.fillStyle = "#12161d";
    pen.fillText(bar.label.length > room ? `${bar.label.slice(0, room - 1)}…` : bar.label,
      left + 4, top + LANE_HEIGHT / 2, size - 8);
  }
}

/**
 * @param {Bar[]} bars not empty
 * @param {string[]} laneNames may be sparse or empty
 */
function timeChart(bars, laneNames) {
  const first = bars.reduce((least, bar) => Math.min(least, bar.start), Infinity);
  const last = bars.reduce((most, bar) => Math.max(most, bar.start + bar.duration),
    first + SHORTEST_VIEW);
  const height = AXIS_HEIGHT + LANE_HEIGHT * bars.reduce((n, bar) => Math.max(n, bar.lane + 1), 0);
  const view = {from: first, to: last, gutter: laneNames.length ? 84 : 0, width: 1};
  const canvas = el("canvas", {tabindex: 0, role: "img",
    "aria-label": "Timeline. Plus and minus zoom, arrows pan, and 0 shows all."});
  const range = el("span", {class: "faint range", role: "status"});
  const hint = "Drag to zoom in, or Ctrl and scroll. Keys: + − ← → 0";
  const readout = el("div", {class: "readout faint"}, hint);
  canvas.style.height = `${height}px`;
  /** @type {number[]} the pixels that a drag has covered */
  let dragged = [];

  function paint() {
    const pen = canvas.getContext("2d");
    if (!pen || !canvas.clientWidth) return;
    view.width = canvas.clientWidth;
    canvas.width = view.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillStyle = getComputedStyle(canvas).color;
    drawAxis(pen, view, height);
    laneNames.forEach((name, lane) =>
      pen.fillText(name, 0, AXIS_HEIGHT + (lane + 0.5) * LANE_HEIGHT, view.gutter - 6));
    drawBars(pen, view, bars);
    pen.fillStyle = "rgba(80, 130, 240, 0.3)";
    if (dragged.length > 1) pen.fillRect(dragged[0], 0, dragged[1] - dragged[0], height);
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  function show(from, length) {
    length = Math.min(Math.max(length, SHORTEST_VIEW), last - first);
    view.from = Math.min(Math.max(from, first), last - length);
    view.to = view.from + length;
    fill(range, `${nanosText(length)} shown, from ${nanosText(view.from)}`);
    paint();
  }

  /** @param {number} factor */
  const zoom = (factor, centre = (view.from + view.to) / 2) =>
    show(centre - (centre - view.from) / factor, (view.to - view.from) / factor);
  /** @param {number} share */
  const pan = (share) => show(view.from + (view.to - view.from) * share, view.to - view.from);
  const showAll = () => show(first, last - first);
  /** @param {number} x */
  const timeAt = (x) =>
    view.from + ((x - view.gutter) / (view.width - view.gutter)) * (view.to - view.from);

  /** @param {MouseEvent} event */
  function barAt(event) {
    const lane = Math.floor((event.offsetY - AXIS_HEIGHT) / LANE_HEIGHT);
    const [early, late] = [timeAt(event.offsetX - 1), timeAt(event.offsetX + 1)];
    return bars.filter((bar) =>
      bar.lane === lane && bar.start <= late && bar.start + bar.duration >= early).pop();
  }

  canvas.addEventListener("pointerdown", (event) => {
    dragged = event.button ? [] : [event.offsetX];
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const bar = barAt(event);
    fill(readout, bar ? bar.about() : hint);
    if (!dragged.length || Math.abs(event.offsetX - dragged[0]) < 4) return;
    dragged[1] = event.offsetX;
    paint();
  });
  canvas.addEventListener("pointerup", (event) => {
    const times = dragged.map(timeAt).sort((a, b) => a - b);
    const bar = times.length === 1 && barAt(event);
    dragged = [];
    if (times.length > 1) show(times[0], times[1] - times[0]);
    else if (bar && bar.compile !== null) location.hash = routeTo({compile: bar.compile});
    else if (bar) show(bar.start, bar.duration);
  });
  canvas.addEventListener("pointercancel", () => (dragged = []));
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) zoom(event.deltaY < 0 ? 1.25 : 0.8, timeAt(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / view.width);
    else return;
    event.preventDefault();
  }, {passive: false});
  canvas.addEventListener("keydown", (event) => {
    /** @type {Record<string, () => void>} */
    const actions = {"+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), "0": showAll,
      ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2)};
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  canvas.addEventListener("theme", paint);
  new ResizeObserver(paint).observe(canvas);
  showAll();
  return el("div", {class: "chart"},
    el("div", {class: "tools"}, button("Zoom in", () => zoom(2)),
      button("Zoom out", () => zoom(0.5)), button("Show all", showAll), range),
    canvas, readout);
}

/**
 * Of many tracks, only the busiest and the least busy are drawn.
 * @param {Timeline} timeline
 * @param {Filter} [keep]
 */
function drawTimeline({tracks, legend, unit}, keep) {
  const all = tracks.map((track) => {
    const bars = keep ? track.bars.filter((bar) => keep(Number(bar[4]))) : track.bars;
    return {...track, bars, busy: bars.reduce((sum, [, length, row]) => sum + (row ? 0 : length), 0),
      end: bars.reduce((most, [start, length]) => Math.max(most, start + length), 0)};
  }).filter(({bars}) => bars.length);
  if (!all.length) return null;
  const chosen = new Set([...all].sort((a, b) => b.busy - a.busy)
    .filter((_, i) => i < MOST_TRACKS - 1 || i === all.length - 1));
  const shown = all.filter((track) => chosen.has(track));
  const origins = shown.map(({origin}) => origin);
  const isTogether = Math.max(...origins) - Math.min(...origins) <=
    3 * unit * Math.max(...shown.map(({end}) => end));

  const palette = getComputedStyle(document.documentElement);
  const colours = new Map();
  const colourOf = (/** @type {string} */ name) => colours.get(name) ||
    colours.set(name, palette.getPropertyValue(`--${name || "waiting"}`)).get(name);
  /** @type {string[]} */
  const names = [];
  let lanes = 0;
  const bars = shown.flatMap((track) => {
    const first = lanes;
    if (track.name) names[first] = track.name;
    return track.bars.map(([start, length, row, colour, compile, text, self, note]) => {
      lanes = Math.max(lanes, first + row + 1);
      const duration = length * unit;
      const name = [compile !== null && compileName(compile), text].filter(Boolean).join(" ");
      const about = () => `${name}: ` +
        [nanosText(duration), self && `of which ${nanosText(self * unit)} its own`, legend[colour], note]
          .filter(Boolean).join(", ");
      return {start: start * unit + (isTogether ? track.origin : 0), duration, lane: first + row,
        compile, colour: colourOf(colour), label: typeof text === "string" ? name : "", about};
    });
  });
  return [
    shown.length < all.length && el("p", {class: "faint"},
      `The slowest ${shown.length - 1} of ${countText(all.length)}, and the fastest.`),
    !isTogether && el("p", {class: "faint"},
      "These ran at different times, so each is drawn from its own start."),
    timeChart(bars, names),
  ];
}
