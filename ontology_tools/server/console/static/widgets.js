import { count, fill, h, href, icon, text } from "./dom.js";

const MARKS = {
  faulty: ["Faulty", "error", "It is not served until it is mended."],
  writes: ["Writes", "warning", "It can change data."],
  restricted: ["Restricted", "note", "Only some roles may use it."],
  deprecated: ["Deprecated", "plain", "It still runs by name, but agents are not offered it."],
  unavailable: ["Cannot run here", "plain", "This server will not run it. Its page says why."],
};
const CONFIDENCE = {
  EXTRACTED: ["Extracted", "good", "Read straight from the graph."],
  INFERRED: ["Inferred", "note", "Ranked or derived."],
  AMBIGUOUS: ["Ambiguous", "warning", "It rests on a guess."],
};

export const badge = (label, tone = "plain", title) => h("span.badge", { class: tone, title }, label);
export const marks = (names) => names.map((name) => badge(...MARKS[name]));
export const confidence = (name) => badge(...CONFIDENCE[name]);
export const toolLink = (name) => h("a.name", { href: href("tool", { name }) }, name);
export const spinner = (label) => h("p.spinner", { role: "status" }, `${label}…`);

export const button = (label, onclick, { kind, symbol, autofocus } = {}) =>
  h("button.button", { type: "button", class: kind, onclick, autofocus }, symbol && icon(symbol), label);

/** It does one `work` at a time, and gives way to the reason if that fails. */
export function actionButton(label, work, options) {
  async function onclick() {
    if (element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    await work().catch((error) => element.replaceWith(notice("error", error.message)));
    element.ariaDisabled = "false";
  }
  const element = button(label, onclick, options);
  return element;
}

export const linkButton = (label, address, { kind, symbol } = {}) =>
  h("a.button", { href: address, class: kind }, symbol && icon(symbol), label);

export const heading = (title, lead, ...actions) =>
  h("div.heading", h("div", h("h1", title), lead && h("p.lead", lead)), h("div.row", actions));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

export const empty = (symbol, title, explanation, ...actions) =>
  h("section.card.empty", icon(symbol), h("h2", title), h("p.muted", explanation), h("div.row", actions));

/** The server's messages put code between backticks. */
export const prose = (message) =>
  typeof message === "string"
    ? message.split(/`([^`\n]+)`/).map((part, place) => (place % 2 ? h("code", part) : part))
    : message;

/** `tone` is error, warning, note or good. */
export const notice = (tone, content, ...actions) =>
  h(
    "div.notice",
    { class: tone, role: tone === "error" && "alert" },
    icon(tone === "good" ? "check" : tone),
    h("div", [content].flat().map(prose)),
    actions,
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(Boolean).map(([term, value]) => [h("dt", term), h("dd", value)]),
  );

export const table = (label, columns, rows) =>
  h(
    "div.table",
    { role: "region", "aria-label": label, tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((column) => h("th", { scope: "col" }, column)),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** The server has cut the text into pairs of a kind and a spelling. */
export const cypher = (tokens) =>
  h(
    "pre.code",
    { tabindex: 0 },
    tokens.map(([kind, spelling]) => h("span", { class: `token-${kind}` }, spelling)),
  );

/** The parts of a request to `ask`, an item a line. */
export const requestView = (request) =>
  facts(Object.entries(request).map(([key, items]) => [key, [items].flat().map((item) => h("p.code", text(item)))]));

export const findingList = (findings) =>
  findings.length
    ? findings.map((finding) => notice(finding.severity, finding.message))
    : notice("good", "No problems found.");

export const leftOut = (total, shown, showAll) =>
  total > shown &&
  h("div.row", h("span.muted", `${count(total - shown, "other")} not shown.`), button("Show all", showAll));

/** A sentence to append, with a link for each name. */
export const didYouMean = (names, addressOf) =>
  names.length > 0 &&
  h(
    "span",
    " Did you mean ",
    names.map((name, place) => [place > 0 && " or ", h("a.name", { href: addressOf(name) }, name)]),
    "?",
  );

/** Shows a spinner in `place`, then what `work` gives, or why it failed. Of several at once, the last one started wins. */
export function awaiting(place, label, work) {
  const waiting = spinner(label);
  fill(place, waiting);
  work()
    .catch((error) => notice("error", error.message))
    .then((content) => place.contains(waiting) && fill(place, content));
  return place;
}

export function toast(message) {
  const shown = h("p", icon("check"), message);
  fill(document.getElementById("toast"), shown);
  setTimeout(() => shown.remove(), 5000);
}
