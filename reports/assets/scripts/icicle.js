// Draws a table as nested boxes that zoom. Each box is as wide as its value in one numeric column.

const NARROWEST_BOX = 0.002; // of the picture's width

/**
 * @param {string} label
 * @param {Box[]} children
 * @returns {Box}
 */
function boxGroup(label, children) {
  return {label, note: "", about: label, children, cells: []};
}

/**
 * @param {Element[]} titles
 * @param {Row[]} rows the first two cells name a row
 * @param {boolean} isTree or else rows are grouped by the tooltip of their first cell
 */
function boxTree(titles, rows, isTree) {
  const boxes = rows.map((row) => {
    const cells = [...row().children];
    const label = (cells[0].textContent || "").replace(/^(· )+/, "");
    const note = cells[1].matches(".number") ? "" : cells[1].textContent || "";
    const figures = cells.flatMap((cell, i) => (cell.matches(".number") && cell.textContent ?
      `${titles[i].textContent?.toLowerCase()} ${cell.textContent}` : []));
    const about = `${label}${note && ` (${note})`}: ${figures.join(", ")}`;
    return {...boxGroup(label, []), note, cells, about};
  });
  if (!isTree) {
    const groups = groupBy(boxes, ({cells}) => cells[0].getAttribute("title") || "");
    return boxGroup("All", [...groups].map(([name, children]) => boxGroup(name, children)));
  }
  const path = [boxGroup("All", [])];
  for (const box of boxes) {
    path.length = Math.min(Number(box.cells[0].getAttribute("data-value")) + 1, path.length);
    path[path.length - 1].children.push(box);
    path.push(box);
  }
  return path[0];
}

/**
 * @param {Box} box
 * @param {number} column
 * @returns {number}
 */
function boxSize({cells, children}, column) {
  return cells.length ? Number(cellValue(cells[column])) :
    children.reduce((sum, child) => sum + boxSize(child, column), 0);
}

/**
 * A click on a box makes it the whole width. A box whose value is marked ~ is hatched.
 * @param {Element[]} titles
 * @param {Box} root
 */
function icicle(titles, root) {
  const columns = [...titles.keys()].filter((i) => titles[i].matches(".number") &&
    titles[i].textContent !== "Share" && boxSize(root, i)).reverse();
  const menu = el("select", {"aria-label": "Width"},
    columns.map((i) => el("option", {value: i}, titles[i].textContent)));
  const [picture, trail] = [el("div", {class: "icicle"}), el("span", {class: "tools trail"})];
  const readout = el("div", {class: "readout faint", role: "status"},
    "Click a box to zoom in on it. Hatched boxes are shared out.");
  let path = [root];
  const size = (/** @type {Box} */ box) => boxSize(box, Number(menu.value));

  /**
   * @param {Box[]} to the box, after its ancestors
   * @param {number} share of its parent
   * @returns {HTMLElement}
   */
  function drawBox(to, share) {
    const box = to[to.length - 1];
    const isShared = box.cells[Number(menu.value)]?.textContent?.startsWith("~");
    const face = el("button", {type: "button", class: isShared && "shared", title: box.about},
      el("b", {}, box.label), box.note && ` · ${box.note}`);
    face.style.setProperty("--hue", String((210 + 37 * (to.length - 1)) % 360));
    face.addEventListener("click", () => zoomTo(to));
    for (const type of ["pointerenter", "focus"]) {
      face.addEventListener(type, () => fill(readout, box.about));
    }
    const [whole, least] = [size(box), NARROWEST_BOX * size(path[path.length - 1])];
    const element = el("div", {}, face, el("div", {class: "parts"},
      box.children.filter((child) => size(child) > least).sort((a, b) => size(b) - size(a))
        .map((child) => drawBox([...to, child], size(child) / whole))));
    element.style.width = `${100 * share}%`;
    return element;
  }

  /** @param {Box[]} to */
  function zoomTo(to) {
    const hadFocus = [picture, trail].some((part) => part.contains(document.activeElement));
    path = to;
    fill(picture, drawBox(path, 1));
    fill(trail, path.slice(0, -1).map((box, i) => button(box.label, () => zoomTo(to.slice(0, i + 1)))));
    if (hadFocus) picture.querySelector("button")?.focus({preventScroll: true});
  }

  menu.addEventListener("change", () => zoomTo(path));
  zoomTo(path);
  return el("div", {class: "chart"}, el("div", {class: "tools"}, menu, trail), picture, readout);
}

/**
 * A tree is shown as a picture, and any other table as a table. The other form is folded below it.
 * @param {Element[]} titles
 * @param {Row[]} rows
 * @param {boolean} isTree
 * @param {Element} table
 */
function pictureOrTable(titles, rows, isTree, table) {
  const picture = () => icicle(titles, boxTree(titles, rows, isTree));
  return isTree ? [picture(), fold("As a table", () => table)] : [table, fold("As a picture", picture)];
}
