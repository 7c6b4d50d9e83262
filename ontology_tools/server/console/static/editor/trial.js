import { api } from "../api.js";
import { argumentFields } from "../arguments.js";
import { fill, h, icon } from "../dom.js";
import { resultView } from "../results.js";
import { awaiting, button, notice, toast } from "../widgets.js";

/** Tries the draft that `current` gives. `values` are what a save is tried with too. */
export function trialPanel(current, keepTest) {
  const values = { arguments: Object.create(null), context: Object.create(null) };
  const fields = h("div.stack");
  const output = h("div.stack.result");
  const run = h("button.button", icon("play"), "Try it");
  let drawn = null;
  let tried = null;

  async function attempt() {
    tried = current().cypher_query;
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
    awaiting(output, "Trying", attempt);
  };
  return {
    values,
    element: [h("form.stack", { onsubmit }, fields, h("div.row", run)), output],
    /** Rows must not stay beside a query that did not give them. */
    forgetUnless: (query) => query === tried || fill(output),
    update({ input_schema: schema, parameters, obstacle }) {
      const bound = parameters.filter((each) => each.bind).map((each) => each.bind);
      if (drawn === (drawn = JSON.stringify([schema, bound, obstacle]))) return;
      const claim = { type: "string", description: "Stands in for the caller’s own value" };
      const context = { properties: Object.fromEntries(bound.map((key) => [key, claim])), required: bound };
      run.hidden = Boolean(obstacle);
      fill(
        fields,
        obstacle
          ? notice("note", `It cannot be tried here: ${obstacle}. It can still be saved.`)
          : [argumentFields(schema, values.arguments), argumentFields(context, values.context)],
      );
    },
  };
}
