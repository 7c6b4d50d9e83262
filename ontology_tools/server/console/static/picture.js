// Draws what the server has laid out. Each box is a link, so the picture works by keyboard.

import { count, h, href, icon, svg } from "./dom.js";

const COLOURS = 10;
const LEAST_SCALE = 0.7;
const COMFORTABLE_SCALE = 0.85;
const VERBS = { requires: "is needed by", produces: "produces", depends_on: "runs before", kind_of: "is a kind of" };
const HEADLESS = ["link_start", "stands_for"];

export const colourClass = (colour) => (colour == null ? "uncoloured" : `colour${colour % COLOURS}`);

export const clusterLink = ({ name, colour }) =>
  h("a.key", { href: href("map", { cluster: name }), class: colourClass(colour) }, h("i.dot"), name);

/** The widest picture that is still easy to read once it is fitted to the page. */
export const roomForPicture = () => Math.round(Math.min(innerWidth - 70, 1250) / COMFORTABLE_SCALE);

/** `addressOf` gives the page that a tool or a data model leads to. */
export function flowPicture(picture, addressOf) {
  const key = [
    h("span.key", h("i.sample.tool"), "Tool"),
    h("span.key", h("i.sample.data"), "Data"),
    lineKey(picture, "depends_on", "Runs before"),
    picture.arrows.some((arrow) => arrow.derived) && h("span.key", h("i.line.derived"), "Derived from the query"),
    picture.clusters.length > 0 && [
      h("span.muted.divided", "Clusters"),
      picture.clusters.slice(0, 12).map(clusterLink),
    ],
  ];
  return frame(picture, "Tool graph", boxesAndArrows(picture, addressOf), key);
}

export function classPicture(picture) {
  const hasLinks = picture.nodes.some(({ kind }) => kind === "link");
  const key = [
    h("span.key", h("i.sample.tool"), "Class"),
    hasLinks && h("span.key", h("i.line"), "Link, with its name there and back"),
    lineKey(picture, "stands_for", "The link is a class too"),
    lineKey(picture, "kind_of", "Is a kind of"),
  ];
  const content = boxesAndArrows(picture, ({ name }) => href("ontology", { name }));
  return frame(picture, "Classes and links", content, key);
}

const lineKey = ({ arrows }, key, meaning) =>
  arrows.some((arrow) => arrow.key === key) && h("span.key", h("i.line", { class: key }), meaning);

function boxesAndArrows(picture, addressOf) {
  const arrows = picture.arrows.map((arrow) => drawArrow(arrow, picture));
  const flow = ([a], [b]) => (picture.runs_down ? a.y - b.y || a.x - b.x : a.x - b.x || a.y - b.y);
  const inReadingOrder = picture.nodes.map((node, place) => [node, place]).sort(flow);
  const boxes = inReadingOrder.map(([node, place]) => {
    if (node.kind === "link") return drawLinkNames(node);
    const own = arrowsAt(picture, place).map((number) => arrows[number]);
    const light = (isOn) => () => own.forEach((arrow) => arrow.classList.toggle("lit", isOn));
    const events = {
      onmouseenter: light(true),
      onmouseleave: light(false),
      onfocus: light(true),
      onblur: light(false),
    };
    const address = node.kind === "more" ? href("", { by: node.by, value: node.name }) : addressOf(node);
    return drawBox(node, { href: address, ...events });
  });
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 8 8", refX: 7.5, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" },
    svg("path", { d: "M0 .8 8 4 0 7.2z" }),
  );
  head.setAttribute("markerUnits", "userSpaceOnUse");
  return [head, arrows, boxes];
}

/** The numbers of the arrows that touch a box. A link goes on past its names. */
function arrowsAt({ nodes, arrows }, place) {
  const ends = arrows.map(({ start, end }) => [start, end]);
  const near = ends.filter((pair) => pair.includes(place)).flat();
  const reached = [place, ...near.filter((each) => nodes[each].kind === "link")];
  return [...ends.keys()].filter((number) => ends[number].some((each) => reached.includes(each)));
}

function drawLinkNames({ name, label, x, y, width, height }) {
  const [onward, back] = label.split("\n");
  const line = (selector, words, share) => svg(selector, { x: x + width / 2, y: y + height * share }, words);
  return svg(
    "g.link",
    { role: "img" },
    svg("title", name),
    svg("rect", { x, y, width, height, rx: 4 }),
    onward && line("text", onward, back ? 0.3 : 0.5),
    back && line("text.inverse", back, onward ? 0.72 : 0.5),
  );
}

function drawBox({ kind, name, label, x, y, width, height, colour, focus }, attributes) {
  const title = { tool: `Tool ${name}`, data: `Data ${name}`, class: `Class ${name}`, more: `${label} tools` }[kind];
  return svg(
    `a.box.${kind}.${colourClass(colour)}`,
    { class: focus && "focus", ...attributes },
    svg("title", title),
    svg("rect", { x, y, width, height, rx: kind === "data" ? height / 2 : 7 }),
    svg("text", { x: x + width / 2, y: y + height / 2 }, label),
  );
}

function drawArrow({ start, end, key, points, derived }, { nodes, runs_down: runsDown }) {
  const curves = points.slice(1).map(([x, y], place) => {
    const [fromX, fromY] = points[place];
    if (runsDown) return `C${fromX} ${(fromY + y) / 2} ${x} ${(fromY + y) / 2} ${x} ${y}`;
    return `C${(fromX + x) / 2} ${fromY} ${(fromX + x) / 2} ${y} ${x} ${y}`;
  });
  const meaning = `${nodes[start].label} ${VERBS[key]} ${nodes[end].label}${derived ? ` (derived: ${derived})` : ""}`;
  const head = !HEADLESS.includes(key) && "url(#head)";
  const attributes = { class: derived && "derived", d: `M${points[0]}${curves.join("")}`, "marker-end": head };
  return svg(`path.arrow.${key}`, attributes, key in VERBS && svg("title", meaning));
}

/** The clusters on a ring, sized by their tools. A line joins two that pass work to each other. */
export function clusterPicture({ overview, links }) {
  const size = { width: 1200, height: overview.length > 8 ? 640 : 400 };
  const largest = overview[0].size;
  const ring = overview.length > 1 ? size.height / 2 - 56 : 0;
  const angles = overview.map((_, place) => (2 * Math.PI * (place + 0.5)) / overview.length);
  const places = angles.map((angle) => [
    size.width / 2 + Math.sin(angle) * ring * 1.35,
    size.height / 2 - Math.cos(angle) * ring,
  ]);
  const centre = [size.width / 2, size.height / 2];
  const lines = links.map(([a, b]) => svg("path.arrow", { d: `M${places[a]}Q${centre} ${places[b]}` }));
  const bubbles = overview.map(({ name, size: tools, colour }, place) => {
    const [x, y] = places[place];
    const r = 15 + 12 * Math.sqrt(tools / largest);
    const [outX, outY] = [Math.sin(angles[place]), -Math.cos(angles[place])];
    const label = name.length > 26 ? `${name.slice(0, 25)}…` : name;
    return svg(
      `a.box.tool.${colourClass(colour)}`,
      { href: href("map", { cluster: name }) },
      svg("title", `Cluster ${name}, ${count(tools, "tool")}`),
      svg("circle", { cx: x, cy: y, r }),
      svg("text", { x, y }, tools),
      svg("text.label", { x: x + outX * (r + 9), y: y + outY * (r + 13), class: outX < 0 ? "left" : "right" }, label),
    );
  });
  const key = h(
    "span.muted",
    "A circle is a cluster, with its number of tools. Lines join those that work together most.",
  );
  return frame(size, "Tool graph", [lines, bubbles], key);
}

/** Fits the drawing to the page, as far as its text stays legible. Beyond that it scrolls, from its focus. */
function frame({ width, height }, label, content, key) {
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label }, content);
  const canvas = h("div.canvas", drawing);
  let scale = 1;
  const zoom = (wanted) => {
    scale = Math.min(2, Math.max(0.25, wanted));
    drawing.setAttribute("width", Math.floor(width * scale));
    drawing.setAttribute("height", Math.floor(height * scale));
  };
  const fitting = new ResizeObserver(([{ contentRect }]) => {
    zoom(Math.min(1.1, Math.max(LEAST_SCALE, contentRect.width / width)));
    fitting.disconnect();
    const focus = drawing.querySelector(".focus")?.getBBox();
    if (focus) canvas.scrollLeft = (focus.x + focus.width / 2) * scale - contentRect.width / 2;
  });
  fitting.observe(canvas);
  const control = (label, symbol, factor) =>
    h("button.button.quiet", { "aria-label": label, onclick: () => zoom(scale * factor) }, icon(symbol));
  const controls = h("div.row", control("Zoom out", "minus", 0.8), control("Zoom in", "plus", 1.25));
  return h("figure.picture", canvas, h("figcaption", h("div.keys", key), controls));
}
