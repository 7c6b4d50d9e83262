import { api } from "../api.js";
import { count, h, href } from "../dom.js";
import { chips, field, suggestions } from "../fields.js";
import { replaceAddress } from "../navigation.js";
import { flowPicture, roomForPicture } from "../picture.js";
import { resultPane } from "../results.js";
import { card, confidence, didYouMean, empty, heading, marks, notice, toolLink } from "../widgets.js";

export function planPage(query) {
  let have = query.getAll("have");
  const submit = h("button.button.primary", "Find a plan");
  const pane = resultPane(submit, "This is for what was asked before. Find the plan again.");
  const noteChange = () => pane.nowAsked([goal.value, have]);
  const goal = h("input", { value: query.get("goal"), required: true, placeholder: "Data, or a tool" });
  const placeholder = empty("map", "Choose a goal", "The chain of tools that reaches it is drawn here.");

  async function find() {
    placeholder.remove();
    noteChange();
    await pane.show("Planning", () => planned(goal.value.trim(), have));
    // The picture is fitted to the page in the next frame.
    requestAnimationFrame(() => requestAnimationFrame(() => showGoal(pane.element)));
  }

  const onsubmit = (event) => {
    event.preventDefault();
    replaceAddress(href("plan", { goal: goal.value, have }));
    find();
  };
  const setHave = (names) => {
    have = names;
    noteChange();
  };
  if (goal.value) find();
  return [
    heading("Plan", "The cheapest chain of tools that gets an agent from what it has to what it wants."),
    h(
      "form.card.planner",
      { onsubmit, oninput: noteChange },
      field("Goal", goal),
      suggestions(goal, ["produces", "tools"]),
      field("Already at hand", chips(have, setHave, { suggest: ["requires", "produces"] })),
      submit,
    ),
    !goal.value && placeholder,
    pane.element,
  ];
}

/** Unless the plan's start, or a warning above it, would leave the screen for that. */
function showGoal(result) {
  const picture = result.querySelector(".canvas > svg");
  const hasWarning = result.querySelector(".answer > .warning");
  if (picture?.clientHeight < innerHeight && !hasWarning) picture.scrollIntoView({ block: "nearest" });
}

async function planned(typedGoal, typedHave) {
  const [goals, ...others] = await api("match", { texts: [typedGoal, ...typedHave] });
  const goal = goals.length === 1 ? goals[0].name : null;
  if (!goal) {
    const close = goals.flatMap((each) => each.name ?? each.close);
    const offer = didYouMean(close, (name) => href("plan", { goal: name, have: typedHave }));
    return notice("error", [`No tool or data is called “${typedGoal}”.`, offer]);
  }
  const atHand = others.flat();
  const leftOut = (unknown) => {
    const corrected = (name) => atHand.map((each) => (each === unknown ? name : (each.name ?? each.typed)));
    const offer = didYouMean(unknown.close, (name) => href("plan", { goal, have: corrected(name) }));
    return notice("warning", [`No tool or data is called “${unknown.typed}”, so the plan does without it.`, offer]);
  };
  const respelt = [...goals, ...atHand]
    .filter(({ typed, name }) => name && name !== typed)
    .map(({ typed, name }) => `“${typed}” was taken for ${name}.`);
  const have = atHand.map((each) => each.name).filter(Boolean);
  return [
    atHand.filter((each) => !each.name).map(leftOut),
    respelt.length > 0 && notice("note", respelt.join(" ")),
    await api("plan", { goal, have, room: roomForPicture() }).then(planView, (error) => notice("error", error.message)),
  ];
}

function planView(plan) {
  if (!plan.steps.length) return notice("good", `Nothing needs to run: ${plan.goal} is at hand.`);
  const addressOf = ({ kind, name }) => (kind === "tool" ? href("tool", { name }) : href("map", { data: name }));
  const step = ({ tool, requires, produces, inferred }, place) =>
    h(
      "li",
      h("div.row", toolLink(tool), plan.obstacles[place] && marks(["unavailable"])),
      h("p.muted", plan.descriptions[place]),
      plan.obstacles[place] && h("p.hint", `It cannot run here: ${plan.obstacles[place]}.`),
      !plan.picture && h("p.hint", listOf("Needs", requires), listOf("Produces", produces)),
      inferred.length > 0 && h("p.hint", `Rests on derived edges: ${inferred.join(", ")}.`),
    );
  const summary = `${count(plan.steps.length, "step")} to ${plan.goal}, at a cost of ${plan.cost}`;
  const title = h("span.row", { role: "status" }, summary, confidence(plan.confidence));
  return [
    plan.obstacles.some(Boolean) &&
      notice("warning", "No chain of tools that can all run here reaches this goal. Agents are told the same."),
    !plan.exact && notice("note", "The search was cut short, so a cheaper plan may exist."),
    !plan.picture && notice("note", "This plan is too large to draw. Each step says what it needs and produces."),
    h(
      "div.stack",
      { class: plan.picture?.runs_down && "side-by-side" },
      plan.picture && flowPicture(plan.picture, addressOf),
      card(title, h("ol.steps", plan.steps.map(step))),
    ),
  ];
}

const listOf = (verb, names) => names.length > 0 && `${verb} ${names.join(", ")}. `;
