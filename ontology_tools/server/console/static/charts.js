// Bars and lines. Marks are placed in percent and words are plain text, so a chart is legible at any width.

import { count, fill, h, svg, text } from "./dom.js";
import { colourClass } from "./picture.js";

const MOST_BARS = 30;
const MOST_DOTS = 40;
const TICKS = 4;

const percent = (share) => `${(share * 100).toFixed(2)}%`;
const nameOf = (value) => (value == null ? "null" : text(value));

/** The server's exact numbers, such as 1.0, come as raw JSON. */
export const numberOf = (value) => (value == null ? null : Number(text(value)));

export function shortNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(1);
  if (size >= 1e6) return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
  return value.toLocaleString("en", size < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });
}

/** The chart that the server chose for these rows. Measures need not share a scale, so it shows one at a time. */
export function resultChart(chart, rows) {
  const place = h("div");
  const by = chart.groups.join(" and ");
  const draw = (measure) => fill(place, (chart.kind === "line" ? trend : ranking)(chart, rows, measure, by));
  const options = chart.measures.map((measure) => h("option", measure));
  const onchange = ({ target }) => draw(chart.measures[target.selectedIndex]);
  const choice = options.length > 1 && h("select", { "aria-label": "Number to chart", onchange }, options);
  draw(chart.measures[0]);
  const caption = h("figcaption.row", choice || h("strong", chart.measures[0]), h("span.muted", `by ${by}`));
  return h("figure.chart", caption, place);
}

const seriesIn = (rows, column) => [...new Set(rows.map((row) => row[column]).map(nameOf))];

function ranking({ groups, series }, rows, measure, by) {
  const names = series === null ? [] : seriesIn(rows, series);
  const bars = rows.slice(0, MOST_BARS).map((row) => ({
    label: groups.map((column) => nameOf(row[column])).join(" · "),
    value: numberOf(row[measure]),
    colour: series === null ? 0 : names.indexOf(nameOf(row[series])),
  }));
  const part = rows.length > MOST_BARS && h("p.hint", `The first ${MOST_BARS} of ${count(rows.length, "row")}.`);
  return [barChart(`${measure} by ${by}`, bars), part];
}

function trend({ along, series, places }, rows, measure, by) {
  const points = rows
    .map((row, number) => ({
      place: numberOf(places[number]),
      label: nameOf(row[along]),
      value: numberOf(row[measure]),
      name: series === null ? measure : nameOf(row[series]),
    }))
    .filter(({ place }) => place !== null)
    .sort((a, b) => a.place - b.place);
  const lines = [...Map.groupBy(points, ({ name }) => name)].map(([name, own], colour) => ({
    name,
    colour,
    points: own,
  }));
  const placeless = rows.length - points.length;
  const note = placeless > 0 && h("p.hint", `Not drawn: ${count(placeless, "row")} with no ${along}.`);
  return [lineChart(`${measure} by ${by}`, lines, { hasKey: series !== null }), note];
}

function barChart(label, bars) {
  const values = bars.map(({ value }) => value ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const at = (value) => (value - low) / (high - low || 1);
  const bar = ({ label: name, value, colour }) => {
    const [left, right] = [at(Math.min(0, value)), at(Math.max(0, value))];
    const mark = svg(
      "svg",
      { "aria-hidden": "true" },
      value !== null && svg("rect", { x: percent(left), width: percent(right - left), y: 3, height: 16, rx: 2 }),
      svg("line.zero", { x1: percent(at(0)), x2: percent(at(0)), y2: "100%" }),
    );
    const number = value === null ? h("span.null", "null") : h("span.number", shortNumber(value));
    return h("li", { class: colourClass(colour) }, h("span.cut", { title: name }, name), mark, number);
  };
  return h("ul.bars", { "aria-label": label }, bars.map(bar));
}

/**
 * Each line has a `name`, a `colour` and `points` in order. A point has a `place` from 0 to 1, a `label`, and a
 * `value`, where null leaves a gap. The numbers must be on the page as a table too, for those who cannot see it.
 */
export function lineChart(label, lines, { hasKey = true, isWhole = false } = {}) {
  const points = lines.flatMap((line) => line.points).sort((a, b) => a.place - b.place);
  const ticks = ticksFor(
    points.map(({ value }) => value ?? 0),
    isWhole,
  );
  const [low, high] = [ticks[0], ticks.at(-1)];
  const y = (value) => percent((high - value) / (high - low));
  const rules = ticks.map((tick) =>
    svg("line.rule", { class: tick === 0 && "zero", x2: "100%", y1: y(tick), y2: y(tick) }),
  );
  const [first, last] = [points[0].label, points.at(-1).label];
  const key = ({ name, colour }) => h("span.key", { class: colourClass(colour) }, h("i.dot"), name);
  return h(
    "div.stack.close",
    h(
      "div.plot",
      { role: "img", "aria-label": `Line chart of ${label}, from ${first} to ${last}` },
      h(
        "div.ticks",
        ticks.toReversed().map((tick) => h("span", shortNumber(tick))),
      ),
      svg(
        "svg",
        rules,
        lines.map((line) => drawLine(line, y)),
      ),
      h("div.ends", h("span", first), first !== last && h("span", last)),
    ),
    hasKey && h("div.keys", lines.map(key)),
  );
}

function drawLine({ name, colour, points }, y) {
  const isDrawn = (point) => point?.value != null;
  const marks = points.map((point, number) => {
    if (!isDrawn(point)) return null;
    const [before, after] = [points[number - 1], points[number + 1]];
    const [x2, y2] = [percent(point.place), y(point.value)];
    const showsDot = points.length <= MOST_DOTS || !(isDrawn(before) || isDrawn(after));
    const title = svg("title", `${point.label}, ${name}: ${shortNumber(point.value)}`);
    return [
      isDrawn(before) && svg("line", { x1: percent(before.place), y1: y(before.value), x2, y2 }),
      svg("circle", { class: !showsDot && "faint", cx: x2, cy: y2, r: 3 }, title),
    ];
  });
  return svg("g", { class: colourClass(colour) }, marks);
}

/** Round numbers, evenly spaced, that span the values and zero. */
function ticksFor(values, isWhole) {
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0) || Number(low === 0);
  const rough = Math.max((high - low) / TICKS, isWhole ? 1 : 0);
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, number) => (first + number) * step);
}
