// A table that sorts, filters, and stays quick by showing its rows in pages.

/**
 * Unknown values come last in either direction.
 * @param {string | number | null} a
 * @param {string | number | null} b
 * @param {number} direction
 * @param {Intl.Collator} collator
 */
function compareCells(a, b, direction, collator) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "number" && typeof b === "number") return (a - b) * direction;
  return collator.compare(String(a), String(b)) * direction;
}

/**
 * Columns with no value in any row are left out.
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} allColumns
 * @param {{pageSize?: number, filter?: string, sortBy?: string}} options `filter` names the rows,
 *   and asks for a filter box
 */
function dataTable(rows, allColumns, {pageSize = 12, filter = "", sortBy = ""} = {}) {
  const collator = new Intl.Collator("en", {numeric: true});
  const columns = allColumns.filter((column) =>
    rows.some((row) => column.value(row) !== null && column.value(row) !== ""));
  const body = el("tbody");
  const footer = el("div");
  const status = el("span", {class: "faint", role: "status"});
  const search = el("input", {type: "search", placeholder: `Filter ${filter}`,
    "aria-label": `Filter ${filter}`});
  let sorted = columns.find((column) => column.title === sortBy);
  let direction = -1;

  const heads = columns.map((column) => el("th", {class: column.numeric && "number", scope: "col"},
    column.title && button(column.title, () => {
      direction = column === sorted ? -direction : column.numeric ? -1 : 1;
      sorted = column;
      refresh();
    })));

  /** @param {T} row */
  const buildRow = (row) => el("tr", {}, columns.map((column) => el("td",
    {class: column.numeric && "number"}, column.cell ? column.cell(row) : column.value(row))));

  function refresh() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const shown = rows.filter((row) => {
      if (!words.length) return true;
      const text = columns.filter((column) => !column.numeric)
        .map((column) => column.value(row)).join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const key = sorted && sorted.value;
    if (key) shown.sort((a, b) => compareCells(key(a), key(b), direction, collator));
    heads.forEach((head, i) => head.setAttribute("aria-sort",
      columns[i] !== sorted ? "none" : direction > 0 ? "ascending" : "descending"));
    fill(status, `${countText(shown.length)} of ${countText(rows.length)}`);
    fill(body);
    fill(footer, inPages(shown, pageSize, buildRow, body));
  }

  search.addEventListener("input", refresh);
  refresh();
  return el("div", {}, filter && el("div", {class: "tools"}, search, status),
    el("div", {class: "scroll"}, el("table", {}, el("thead", {}, el("tr", {}, heads)), body)),
    footer);
}

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => Count} value in seconds
 * @returns {Column<T>}
 */
function timeColumn(title, value) {
  return {title, value, numeric: true, cell: (row) => timeText(value(row))};
}

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => Count} value
 * @returns {Column<T>}
 */
function countColumn(title, value) {
  return {title, value, numeric: true, cell: (row) => countText(value(row))};
}

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => Maybe} value
 * @returns {Column<T>}
 */
function codeColumn(title, value) {
  return {title, value, cell: (row) => el("code", {}, value(row))};
}

/**
 * @template {{file?: Maybe, line?: Count}} T
 * @param {string} title
 * @returns {Column<T>}
 */
function placeColumn(title) {
  return {title, value: (row) => placeText(row.file, row.line),
    cell: (row) => shortPlace(row.file, row.line)};
}

/**
 * @param {[string, string][]} pairs
 * @param {string} filter
 */
function pairTable(pairs, filter) {
  return el("div", {class: "pairs"}, dataTable(pairs,
    [codeColumn("Name", (p) => p[0]), codeColumn("Value", (p) => p[1])], {filter, pageSize: 15}));
}

/**
 * @param {Phase[]} phases
 * @param {Count} total
 */
function phaseTable(phases, total) {
  return dataTable(phases, [
    codeColumn("Phase", (phase) => phase.name),
    countColumn("Calls", (phase) => phase.count),
    timeColumn("Self time", (phase) => phase.self_s),
    {title: "", numeric: true, value: (phase) => phase.self_s,
      cell: (phase) => shareBar(phase.self_s, total, stageColour(phase.stage))},
  ], {pageSize: 8, sortBy: "Self time"});
}

/** @param {Kernel[]} kernels */
function kernelSection(kernels) {
  return kernels.length > 0 && section("kernels", "Slowest kernels", dataTable(kernels, [
    codeColumn("Kernel", (kernel) => kernel.name),
    {title: "Work", value: (kernel) => kernel.work},
    timeColumn("Time", (kernel) => kernel.time_s),
  ], {pageSize: 8, sortBy: "Time"}));
}
