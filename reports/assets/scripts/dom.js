// Builds elements and words. Strings only ever become text nodes, so text from a log stays text.

/**
 * @param {Element} parent
 * @param {Child} child
 */
function append(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child instanceof Node) parent.append(child);
  else if (child || child === 0) parent.append(String(child));
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
function fill(parent, ...children) {
  parent.textContent = "";
  append(parent, children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {...Child} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) element.setAttribute(name, String(value));
  }
  append(element, children);
  return element;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {...Child} children
 */
function section(id, title, ...children) {
  return el("section", {id}, el("h2", {}, title), children);
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
  const element = el("button", {type: "button"}, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * A fold whose contents are built when it first opens.
 * @param {Child} summary
 * @param {() => Child} build
 */
function fold(summary, build, className = "") {
  const element = el("details", {class: className}, el("summary", {}, summary));
  element.addEventListener("toggle", () => element.append(el("div", {}, build())), {once: true});
  return element;
}

/** @param {...Child} children */
function faint(...children) {
  return el("span", {class: "faint"}, children);
}

/** @param {Child} text */
function badge(text, tone = "") {
  return el("span", {class: `badge ${tone}`}, text);
}

/**
 * A link from a log, which is live only for http, https or a relative path.
 * @param {string} url
 * @param {string} label
 * @param {string} folder where a relative path starts
 */
function untrustedLink(url, label, folder = "") {
  const rel = "noopener noreferrer";
  if (/^https?:\/\//i.test(url)) return el("a", {href: url, rel}, label);
  // Browsers drop white space from a scheme and read a backslash as a slash.
  if (/^[\w.~%#?-][^:\\]*$/.test(url)) return el("a", {href: `./${folder}${url}`, rel}, label);
  return el("span", {}, label, " ", faint(el("code", {}, url)));
}

/**
 * Shows the first items, and more each time a button is pressed.
 * @template T
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T, index: number) => Child} build
 * @param {HTMLElement} holder receives the items
 * @returns {HTMLElement} the place of the button
 */
function inPages(items, first, build, holder) {
  const footer = el("div");
  let shown = 0;
  /** @param {number} count */
  function showMore(count) {
    const hadFocus = footer.contains(document.activeElement);
    append(holder, items.slice(shown, shown + count).map((item, i) => build(item, shown + i)));
    shown += count;
    const left = items.length - shown;
    const more = button(`Show more (${countText(left)} left)`, () => showMore(Math.max(shown, 50)));
    fill(footer, left > 0 && el("p", {}, more));
    if (hadFocus) more.focus({preventScroll: true});
  }
  showMore(first);
  return footer;
}

/** @param {Count} count */
function countText(count) {
  return count === null ? "unknown" : String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The same words as time_text() in C, which a test checks.
 * @param {Count} seconds
 */
function timeText(seconds) {
  if (seconds === null) return "unknown";
  if (seconds < 0.9995) return `${(seconds * 1e3).toFixed(seconds && seconds < 0.00995 ? 1 : 0)} ms`;
  if (seconds < 600) return `${seconds.toFixed(2)} s`;
  const whole = Math.round(seconds);
  const twoDigits = (/** @type {number} */ count) => String(Math.floor(count) % 60).padStart(2, "0");
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${twoDigits(whole)} s`;
  return `${Math.floor(whole / 3600)} h ${twoDigits(whole / 60)} min`;
}

/**
 * Three digits of a time that may be far below a millisecond, such as a kernel's.
 * @param {number} seconds
 */
function fineTimeText(seconds) {
  if (!seconds || seconds >= 1) return timeText(seconds);
  const [scale, unit] = seconds < 1e-6 ? [1e9, "ns"] : seconds < 1e-3 ? [1e6, "µs"] : [1e3, "ms"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

/**
 * @param {Count} value
 * @param {string} unit
 */
function metricText(value, unit) {
  if (value === null) return "unknown";
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), 5);
  const prefix = ["", "k", "M", "G", "T", "P"][power];
  return `${Number((value / 1000 ** power).toPrecision(3))} ${prefix}${unit}`;
}

/**
 * @param {Count} part
 * @param {Count} whole
 */
function shareText(part, whole) {
  if (part === null || !whole) return "";
  return part > 0 && part / whole < 0.005 ? "<1%" : `${Math.round((100 * part) / whole)}%`;
}

/**
 * @param {Count} part
 * @param {Count} whole
 */
function shareBar(part, whole, colour = "") {
  if (part === null || !whole) return el("span");
  const filled = el("i");
  filled.style.width = `${Math.min((100 * part) / whole, 100)}%`;
  filled.style.background = colour;
  return el("span", {class: "bar"}, filled);
}

/**
 * @param {Maybe | undefined} file
 * @param {Count | undefined} line
 */
function placeText(file, line) {
  return file ? file + (line ? `:${line}` : "") : "";
}

/** @param {string} path */
function baseName(path) {
  return path.split(/[/\\]/).pop() || "";
}

/**
 * The file's own name, with the whole path on hover.
 * @param {Maybe | undefined} file
 * @param {Count | undefined} line
 */
function shortPlace(file, line) {
  const whole = placeText(file, line);
  return whole && el("code", {class: "faint", title: whole}, baseName(whole));
}

/**
 * @param {string} label
 * @param {string} value
 */
function tile(label, value, tone = "") {
  return el("div", {class: `tile ${tone}`}, el("b", {}, value), label);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
