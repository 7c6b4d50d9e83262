// The stored request of a tool with the built-in `ask`.

import { h } from "../dom.js";
import { CODE, field } from "../fields.js";
import { REQUEST_LISTS } from "../words.js";
import { controlsFor } from "./draft.js";

/** One that is no mapping is faulty, and is edited as it is written. */
export const hasRequestFields = ({ builtin, request }) =>
  request === undefined ? builtin === "ask" : request?.constructor === Object;

/** `store` is given the request after each change, or nothing once it is empty. */
export function requestFields(request, store) {
  const edit = controlsFor(request, () => store(Object.keys(request).length ? request : undefined));
  const line = (key) => field(h("code", key), edit.text(key, "input.code", CODE));
  const list = ([key, placeholder]) => field(h("code", key), edit.lines(key, { placeholder }));
  const hint = "What it always asks, one item a line. Left empty, the agent writes the whole request.";
  return h(
    "fieldset.field",
    h("legend", "Request"),
    h("p.hint", hint),
    h("div.request", line("from"), Object.entries(REQUEST_LISTS).map(list), line("limit"), line("offset")),
    edit.others(),
  );
}
