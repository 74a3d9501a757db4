// Shows the HTML that reports/render wrote: it pages lists and tables, and draws charts.
// The HTML stays in a template, and what is shown is a copy.

/** @typedef {(compile: number) => boolean} Filter which compiles' rows, items and bars to keep */

const COMPILES_LINKED = 24;

/** @param {string} html written by pt2scope, with all text escaped */
function parseHtml(html) {
  const template = el("template");
  template.innerHTML = html; // eslint-disable-line no-restricted-properties
  return template.content;
}

/**
 * The HTML of each row that reports/render/html_tables.c packed.
 * @param {Element} holder
 */
function unpackRows(holder) {
  /** @type {string[]} */
  let above = [];
  return (holder.querySelector("script")?.textContent || "").split("<tr>").slice(1).map((row) => {
    above = row.split(/(?=[<"])/).map((piece, i) => (piece === '"' ? above[i] : piece));
    return above.join("");
  });
}

/** @param {Element} source a pre of Python */
function drawPython(source) {
  const code = el("pre", {}, source.textContent);
  const status = el("span", {class: "faint", role: "status"});
  // A page served over plain HTTP has no clipboard, so the code is selected as well.
  const copy = async () => {
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent || "");
    return "Copied";
  };
  return el("div", {class: "fix"}, code, el("div", {class: "tools"},
    button("Copy", () => copy().catch(() => "Selected: press Ctrl+C")
      .then((text) => fill(status, text))),
    status));
}

/**
 * @param {Element} source
 * @param {Filter} [keep]
 */
function drawTable(source, keep) {
  const columns = [...source.querySelectorAll("th")];
  const titles = columns.filter((column) => !column.hidden);
  const cellsOf = (/** @type {string} */ html) =>
    [...parseHtml(html).children].filter((_, i) => !columns[i].hidden);
  const rows = unpackRows(source)
    .filter((html) => !keep || keep(Number(/href='#compile=(\d+)/.exec(html)?.[1])))
    .map((html) => once(() => el("tr", {}, cellsOf(html))));
  if (!rows.length) return null;
  const table = sortableTable(titles, rows, Number(source.getAttribute("data-rows")) || USUAL_ROWS,
    source.hasAttribute("data-filter"));
  const picture = source.getAttribute("data-picture");
  return picture ? pictureOrTable(titles, rows, picture === "tree", table) : table;
}

/** @typedef {{html: string, kind: string, compiles: number[]}} ListItem */

/**
 * @param {Element} list
 * @returns {ListItem[]}
 */
function itemsOf(list) {
  return unpackRows(list).map((html) => ({
    html,
    kind: /class='badge[^>]*>([^<]*)/.exec(html)?.[1] || "",
    compiles: (/data-compiles='([^']+)/.exec(html)?.[1].split(" ") || []).map(Number),
  }));
}

/**
 * Each item ends with links to its compiles. A menu keeps one kind of item.
 * @param {ListItem[]} all
 * @param {Filter} [keep]
 */
function drawItems(all, keep, pageSize = 6) {
  const items = keep ? all.filter((item) => item.compiles.some(keep)) : all;
  const kinds = groupBy(items, (item) => item.kind);
  const [list, footer] = [el("div"), el("div")];
  const menu = el("select", {"aria-label": "Kind"},
    el("option", {value: ""}, `All ${countText(items.length)}`),
    [...kinds].map(([kind, each]) => el("option", {value: kind}, `${kind} (${each.length})`)));
  /** @param {ListItem} item */
  function drawItem(item) {
    const copy = drawChildren(parseHtml(item.html).children[0]);
    const compiles = item.compiles.filter(keep || (() => true));
    const unlisted = compiles.length - COMPILES_LINKED;
    append(copy.children[1], compiles.length > 0 && el("p", {}, faint("In "),
      compiles.slice(0, COMPILES_LINKED).map((index, i) => [i > 0 && ", ", compileLink(index)]),
      unlisted > 0 && faint(` and ${countText(unlisted)} more`)));
    return copy;
  }
  function refresh() {
    fill(list);
    fill(footer, inPages(kinds.get(menu.value) || items, menu.value ? 25 : pageSize, drawItem, list));
  }
  menu.addEventListener("change", refresh);
  refresh();
  return items.length ? [kinds.size > 1 && el("div", {class: "tools"}, menu), list, footer] : null;
}

/**
 * @param {Element} source
 * @param {Filter} [keep]
 */
function drawChildren(source, keep) {
  const copy = /** @type {Element} */ (source.cloneNode());
  append(copy, [...source.childNodes].map((child) => draw(child, keep)));
  return copy;
}

/**
 * @param {Node} source
 * @param {Filter} [keep]
 * @returns {Child}
 */
function draw(source, keep) {
  if (source instanceof DocumentFragment) return [...source.childNodes].map((child) => draw(child));
  if (!(source instanceof Element)) return source.cloneNode();
  const data = () => JSON.parse(source.textContent || "");
  if (source.matches(".table")) return drawTable(source, keep);
  if (source.matches(".items")) return drawItems(itemsOf(source), keep);
  if (source.matches(".python")) return drawPython(source);
  if (source.matches("script.timeline")) return drawTimeline(data(), keep);
  if (source.matches("script.scatter")) return logPlot(data());
  if (!source.matches(".sentences, .folds")) return drawChildren(source, keep);
  const list = el("div", {class: source.className});
  return [list, inPages([...source.children], 2 * USUAL_ROWS, (child) => draw(child), list)];
}
