import { api } from "../api.js";
import { awaiting, card, confidence, empty, heading, notice, toolLink } from "../widgets.js";
import { count, h, href } from "../dom.js";
import { chips, field, suggestions } from "../fields.js";
import { flowPicture } from "../picture.js";

export function planPage(query) {
  let have = query.getAll("have");
  const goal = h("input", { value: query.get("goal"), required: true, placeholder: "Data, or a tool" });
  const output = h("div.stack", empty("map", "Choose a goal", "The chain of tools that reaches it is drawn here."));
  const find = () =>
    awaiting(output, "Planning", async () => planView(await api("plan", { goal: goal.value.trim(), have })));
  const onsubmit = (event) => {
    event.preventDefault();
    history.replaceState(null, "", href("plan", { goal: goal.value, have }));
    find();
  };
  const atHand = chips(have, (names) => (have = names), { suggest: ["requires", "produces"] });
  if (goal.value) find();
  return [
    heading("Plan", "The cheapest chain of tools that gets an agent from what it has to what it wants."),
    h(
      "form.card.planner",
      { onsubmit },
      field("Goal", goal),
      suggestions(goal, ["produces", "tools"]),
      field("Already at hand", atHand),
      h("button.button.primary", "Find a plan"),
    ),
    output,
  ];
}

function planView(plan) {
  if (!plan.steps.length) return notice("good", `Nothing needs to run: ${plan.goal} is at hand.`);
  const addressOf = ({ kind, name }) => (kind === "tool" ? href("tool", { name }) : href("map", { data: name }));
  const step = ({ tool, inferred }, place) =>
    h(
      "li",
      toolLink(tool),
      h("p.muted", plan.descriptions[place]),
      inferred.length > 0 && h("p.hint", `Rests on derived edges: ${inferred.join(", ")}.`),
    );
  return [
    plan.picture && flowPicture(plan.picture, addressOf),
    !plan.exact && notice("note", "The search was cut short, so a cheaper plan may exist."),
    card(
      h(
        "span.row",
        { role: "status" },
        `${count(plan.steps.length, "step")}, at a cost of ${plan.cost}`,
        confidence(plan.confidence),
      ),
      h("ol.steps", plan.steps.map(step)),
    ),
  ];
}
