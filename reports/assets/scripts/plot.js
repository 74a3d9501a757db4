// A scatter plot with two logarithmic axes.

const PLOT = {width: 620, height: 330, left: 92, right: 24, top: 12, bottom: 44,
  radius: 5, letter: 6.2, line: 14, names: 8};

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  append(element, children);
  return element;
}

/**
 * Spans whole powers of ten around the values.
 * @param {number[]} values
 * @param {number} from the pixel of the lowest
 * @param {number} to
 */
function logScale(values, from, to) {
  const powers = values.map(Math.log10);
  const low = Math.floor(powers.reduce((a, b) => Math.min(a, b)) - 0.05);
  const high = Math.ceil(powers.reduce((a, b) => Math.max(a, b)) + 0.05);
  const step = Math.ceil((high - low) / 6);
  return {
    ends: [10 ** low, 10 ** high],
    ticks: Array.from({length: Math.floor((high - low) / step) + 1}, (_, i) => 10 ** (low + i * step)),
    at: (/** @type {number} */ value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from),
  };
}

/**
 * Puts each name at the first side of its point where it covers no other name and no point.
 * @param {Point[]} points with `x` and `y` in pixels
 * @param {number[][]} taken boxes that hold other text: left, top, right, bottom
 */
function pointNames(points, taken) {
  const {width, height, left, top, bottom, letter, line, radius} = PLOT;
  const boxes = [...taken, ...points.map(({x, y}) => [x - radius, y - radius, x + radius, y + radius])];
  return points.filter(({name}) => name).slice(0, PLOT.names).map((point) => {
    const {x, y, name} = point;
    const length = String(name).length * letter;
    const box = [0, 1, -1, 2, -2, 3, -3].flatMap((shift) => [x + radius + 3, x - radius - 3 - length]
      .map((start) => [start, y + (shift - 0.5) * line, start + length, y + (shift + 0.5) * line]))
      .find(([x0, y0, x1, y1]) => x0 >= left && x1 <= width && y0 >= top && y1 <= height - bottom &&
        boxes.every(([a0, b0, a1, b1]) => x1 <= a0 || x0 >= a1 || y1 <= b0 || y0 >= b1));
    if (!box) return null;
    boxes.push(box);
    const isRight = box[0] > x;
    const [edge, middle] = [box[isRight ? 0 : 2], (box[1] + box[3]) / 2];
    return [svg("path", {class: "leader", d: `M${x} ${y}L${edge} ${middle}`}),
      svg("text", {class: point.stands_out ? "name bad" : "name", x: edge, y: middle + 4,
        "text-anchor": isRight ? "start" : "end"}, name)];
  });
}

/** @param {Scatter} scatter */
function logPlot({points, guides: lines, x_title, y_title, in_nanoseconds}) {
  const tickText = (/** @type {number} */ tick) =>
    (in_nanoseconds ? nanosText(tick) : metricText(tick, ""));
  const guides = lines.map(({label, slope, ceiling}) => ({label, knee: ceiling / slope,
    y: (/** @type {number} */ at) => Math.min(slope * at, ceiling || Infinity)}));
  const {width, height, left, right, top, bottom} = PLOT;
  const knees = guides.flatMap((guide) => guide.knee || []);
  const x = logScale([...points.map((point) => point.x), ...knees, ...knees.map((knee) => knee / 10)],
    left, width - right);
  const y = logScale([...points.map((point) => point.y),
    ...guides.flatMap((guide) => x.ends.map(guide.y))], height - bottom, top);
  const placed = points.map((point) => ({...point, x: x.at(point.x), y: y.at(point.y)}));
  // A roof's label goes left of its knee, as points crowd along the flat part.
  const labelBoxes = guides.map(({label, knee, y: heightAt}) => {
    const length = label.length * PLOT.letter;
    const end = knee ? Math.max(x.at(knee), left + length) : width - right - 4;
    const base = Math.max(y.at(heightAt(x.ends[1])) - 5, 10);
    return [end - length, base - PLOT.line, end, base];
  });
  return svg("svg", {class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img",
    "aria-label": `${y_title} against ${x_title}`},
  x.ticks.map((tick) => [
    svg("path", {class: "grid", d: `M${x.at(tick)} ${top}V${height - bottom}`}),
    svg("text", {x: x.at(tick), y: height - bottom + 16, "text-anchor": "middle"}, tickText(tick)),
  ]),
  y.ticks.map((tick) => [
    svg("path", {class: "grid", d: `M${left} ${y.at(tick)}H${width - right}`}),
    svg("text", {x: left - 6, y: y.at(tick) + 4, "text-anchor": "end"}, tickText(tick)),
  ]),
  svg("text", {x: (left + width) / 2, y: height - 6, "text-anchor": "middle"}, x_title),
  svg("text", {transform: `translate(11 ${(height - bottom) / 2}) rotate(-90)`,
    "text-anchor": "middle"}, y_title),
  guides.map((guide, index) => [
    svg("polyline", {class: "guide", points: [x.ends[0], guide.knee || x.ends[0], x.ends[1]]
      .map((at) => `${x.at(at)},${y.at(guide.y(at))}`).join(" ")}),
    svg("text", {class: "label", x: labelBoxes[index][2], y: labelBoxes[index][3],
      "text-anchor": "end"}, guide.label),
  ]),
  pointNames([...placed].sort((a, b) => Number(b.stands_out) - Number(a.stands_out)), labelBoxes),
  placed.map((point) => svg("circle", {cx: point.x, cy: point.y, r: PLOT.radius,
    class: point.stands_out ? "bad" : "accent"}, svg("title", {}, point.tooltip))));
}
