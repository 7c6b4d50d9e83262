// Every element is made here, and every string becomes a text node or an attribute's value. Nothing parses HTML.

function build(element, classes, attributes, children) {
  if (attributes?.constructor !== Object) [attributes, children] = [{}, [attributes, ...children]];
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === false || value == null) continue;
    else if (name === "class") element.classList.add(value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `h("a.button", {href, onclick}, "Text", ...)`. The attributes may be left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

/** Replaces the children. Arrays are flattened, and false, null and undefined are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

const ICONS = {
  check: "M4 12.5 9.5 18 20 6.5",
  close: "M6 6l12 12M18 6 6 18",
  error: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5v5.5M12 16.5h.01",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  lock: "M6 11h12v9H6zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  map: "M3 9.5h6v5H3zM15 3.5h6v5h-6zM15 15.5h6v5h-6zM9 12h3M15 6h-3v12h3",
  minus: "M5 12h14",
  note: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 11v5.5M12 7.5h.01",
  pencil: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  warning: "M12 4 21.5 20h-19zM12 10v4.5M12 17.2h.01",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** The address of a page. A list gives its key once for each item. */
export function href(page, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value].flat().map((each) => [key, each]));
  const search = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return `#/${page}${search && "?"}${search}`;
}

export const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let ids = 0;
export const newId = () => `id${++ids}`;

/** Calls `work` once a burst of calls has ended. It is passed a test of whether it is still the latest. */
export function debounced(milliseconds, work) {
  let timer;
  return () => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(() => work(() => mine === timer), milliseconds));
  };
}
