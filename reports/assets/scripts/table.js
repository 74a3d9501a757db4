// A table that sorts, filters, and stays quick by showing its rows in pages.

const USUAL_ROWS = 12;

/**
 * A row is built when it is first needed, as there may be millions.
 * @param {() => Element} build
 * @returns {Row}
 */
function once(build) {
  /** @type {Element | undefined} */
  let row;
  return () => row || (row = build());
}

/**
 * What a cell sorts by. Null is unknown.
 * @param {Element} cell
 */
function cellValue(cell) {
  const text = cell.textContent || "";
  if (!cell.matches(".number")) return text || null;
  const number = parseFloat(cell.getAttribute("data-value") || text.replace(/[~<,]/g, ""));
  return Number.isNaN(number) ? null : number;
}

/**
 * Unknown values come last in either direction.
 * @param {Row[]} rows
 * @param {number} column
 * @param {number} direction
 */
function sortedRows(rows, column, direction) {
  const collator = new Intl.Collator("en", {numeric: true});
  return rows.map((row) => ({row, key: cellValue(row().children[column])}))
    .sort(({key: a}, {key: b}) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      if (typeof a === "number" && typeof b === "number") return (a - b) * direction;
      return collator.compare(String(a), String(b)) * direction;
    }).map(({row}) => row);
}

/**
 * @param {Element[]} titles `th` elements
 * @param {Row[]} rows
 * @param {number} pageSize
 * @param {boolean} hasFilter even if all rows are shown at first
 */
function sortableTable(titles, rows, pageSize, hasFilter) {
  const [body, footer] = [el("tbody"), el("div")];
  const status = el("span", {class: "faint", role: "status"});
  const search = el("input", {type: "search", placeholder: "Filter", "aria-label": "Filter rows"});
  let [sorted, direction, ordered] = [-1, -1, rows];

  const heads = titles.map(({className, textContent}, i) => el("th", {class: className, scope: "col"},
    textContent && button(textContent, () => {
      direction = i === sorted ? -direction : className ? -1 : 1;
      sorted = i;
      ordered = sortedRows(rows, i, direction);
      refresh();
    })));

  function refresh() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const shown = !words.length ? ordered : ordered.filter((row) => {
      const text = [...row().children].filter((cell) => !cell.matches(".number"))
        .map((cell) => `${cell.textContent} ${cell.getAttribute("title") || ""}`).join(" ");
      return words.every((word) => text.toLowerCase().includes(word));
    });
    heads.forEach((head, i) => head.setAttribute("aria-sort",
      i !== sorted ? "none" : direction > 0 ? "ascending" : "descending"));
    fill(status, `${countText(shown.length)} of ${countText(rows.length)}`);
    fill(body);
    fill(footer, inPages(shown, pageSize, (row) => row(), body));
  }

  search.addEventListener("input", refresh);
  refresh();
  return el("div", {},
    (hasFilter || rows.length > 2 * pageSize) && el("div", {class: "tools"}, search, status),
    el("div", {class: "table"}, el("table", {}, el("thead", {}, el("tr", {}, heads)), body)), footer);
}

/**
 * A table of what artifacts hold.
 * @template T
 * @param {string[]} titles
 * @param {T[]} items
 * @param {(item: T) => Child[]} cellsOf each the contents of a cell, or a `td` element
 */
function tableOf(titles, items, cellsOf, pageSize = USUAL_ROWS) {
  const rows = items.map((item) => once(() => el("tr", {}, cellsOf(item).map((cell) =>
    (cell instanceof HTMLTableCellElement ? cell : el("td", {class: "mono"}, cell))))));
  const isNumeric = (/** @type {number} */ i) => rows[0]?.().children[i].matches(".number");
  return sortableTable(titles.map((title, i) => el("th", {class: isNumeric(i) && "number"}, title)),
    rows, pageSize, false);
}
