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

/** @param {number} count */
function countText(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {string[]} units each a thousand times the one before
 * @param {number} digits
 */
function scaledText(value, units, digits) {
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), units.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(digits))} ${units[power]}`;
}

/** @type {(nanos: number) => string} */
const nanosText = (nanos) => scaledText(nanos, ["ns", "us", "ms", "s"], 4);

/** @type {(value: number, unit: string) => string} */
const metricText = (value, unit) => scaledText(value, ["", "k", "M", "G", "T", "P"], 3) + unit;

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
