import { api } from "../api.js";
import { argumentFields, inputFields } from "../arguments.js";
import { fill, h, icon } from "../dom.js";
import { resultPane, resultView } from "../results.js";
import { button, notice, toast } from "../widgets.js";

/** Tries the draft that `current` gives. `values` are what a save is tried with too. */
export function trialPanel(current, keepTest) {
  const values = { arguments: Object.create(null), context: Object.create(null) };
  const fields = h("div.stack");
  const run = h("button.button", icon("play"), "Try it");
  const pane = resultPane(run, "This is from before your last change. Try it again.");
  let drawn = null;

  function noteChange() {
    const { name, description, tests, ...behaviour } = current();
    pane.nowAsked([behaviour, values]);
  }

  async function attempt() {
    const result = await api("rehearse", { config: current(), ...values });
    const keep = button("Keep as a test", () => {
      keepTest(result.test);
      keep.remove();
      run.focus();
      toast("From now on, these values must give at least one row.");
    });
    return [resultView(result), result.test && h("div.row", keep)];
  }

  const onsubmit = (event) => {
    event.preventDefault();
    noteChange();
    pane.show("Trying", attempt);
  };
  return {
    values,
    noteChange,
    element: [h("form.stack", { onsubmit }, fields, h("div.row", run)), pane.element],
    update(inputs) {
      const { input_schema: schema, parameters, obstacle } = inputs;
      const bound = parameters.filter((each) => each.bind).map((each) => each.bind);
      if (drawn === (drawn = JSON.stringify([schema, bound, obstacle]))) return;
      const claim = { type: "string", description: "Stands in for the caller’s own value" };
      const context = { properties: Object.fromEntries(bound.map((key) => [key, claim])), required: bound };
      run.hidden = Boolean(obstacle);
      fill(
        fields,
        obstacle
          ? notice("note", `It cannot be tried here: ${obstacle}. It can still be saved.`)
          : [inputFields(inputs, values.arguments, noteChange), argumentFields(context, values.context, noteChange)],
      );
    },
  };
}
