import { api, isCurating } from "../api.js";
import { count, h, href } from "../dom.js";
import { classPicture, roomForPicture } from "../picture.js";
import { awaiting, card, empty, heading, linkButton, notice, prose } from "../widgets.js";

const classLink = (name) => h("a.name", { href: href("ontology", { name }) }, name);

export async function ontologyPage(query) {
  const name = query.get("name");
  const shown = await api("ontology", { name, room: roomForPicture() });
  return name === null ? everyClass(shown) : oneClass(name, shown);
}

function everyClass({ classes, picture, ask }) {
  if (!classes.length) {
    const how = "Draft one with `ontology-tools generate --ask --out DIR`, look it over, and load it.";
    const why = isCurating() ? prose(how) : "There is no class that you may see.";
    return [heading("Ontology"), empty("map", "Nothing to draw", why)];
  }
  const entry = ({ name, description }) => h("li", classLink(name), description && h("p.muted", description));
  const excuse = picture ? "" : "There is too much to draw at once. ";
  const lead = `What agents can ask about. ${excuse}Choose a class to look inside.`;
  return [
    heading("Ontology", lead, ask && linkButton("Ask", href("tool", { name: ask }), { symbol: "play" })),
    picture && classPicture(picture),
    card("Classes", h("ul.grid", classes.map(entry))),
  ];
}

function oneClass(name, { classes, picture, left_out: leftOut, rules }) {
  const { description } = classes.find((each) => each.name === name);
  return [
    h("a.back", { href: href("ontology") }, "← The whole ontology"),
    heading(h("span.name", name), description || null),
    picture.arrows.length > 0 && classPicture(picture),
    leftOut > 0 && h("p.muted", `${count(leftOut, "link")} left out of the picture.`),
    awaiting(h("div.stack"), "Looking at the data", async () => memberCards(await api("members", { name }))),
    rules && card("Who sees it", rulesInWords(name, rules)),
  ];
}

function memberCards({ size, notes, truncated, properties, links, measures }) {
  return [
    notes.map((note) => notice("note", note)),
    truncated && notice("warning", "The list was cut at the row limit."),
    memberCard(
      "Properties",
      properties,
      ({ type, values }) => [type, values],
      `The values are from its records, ${size}.`,
    ),
    memberCard("Measures", measures, ({ values }) => ["measure", h("code", values)]),
    memberCard(
      "Links",
      links,
      ({ to, values }) => [[`to ${values} `, classLink(to)], null],
      "One or many is what its records have now, and no rule.",
    ),
  ];
}

/** `told` gives a member's kind, and what it holds. */
function memberCard(title, members, told, lead) {
  const entry = (member) => {
    const [kind, content] = told(member);
    const details = [member.description && h("p", member.description), content && h("p.muted", content)];
    return h("li", h("span.name", member.name), h("span.muted", kind), h("div", details.filter(Boolean)));
  };
  const list = h("ul.entries.members", { "aria-label": title }, members.map(entry));
  return members.length > 0 && card(title, lead && h("p.muted", lead), list);
}

function rulesInWords(name, rules) {
  const anyOf = (roles) => roles.join(" or ");
  const sentences = rules.flatMap(({ of, roles, scope, closed, ends }) => {
    const own = [
      roles && `Only ${roles.length ? anyOf(roles) : "the owner"} may see it.`,
      scope && `A caller sees only those whose \`${scope.path}\` is their own \`${scope.bind}\`.`,
      scope?.exempt.length > 0 && `That does not hold for ${anyOf(scope.exempt)}.`,
      ends && `One is visible only where its ${ends[0]} and its ${ends[1]} are.`,
      ...closed.map(
        (each) => `\`${each.name}\` is ${each.hidden ? "hidden from all" : `only for ${anyOf(each.roles)}`}.`,
      ),
    ];
    return own.filter(Boolean).map((sentence) => (of === name ? sentence : `As a kind of ${of}: ${sentence}`));
  });
  const items = sentences.map((sentence) => h("li", prose(sentence)));
  return items.length ? h("ul.stack.close", items) : h("p", "Everyone who has a tool that reads the ontology.");
}
