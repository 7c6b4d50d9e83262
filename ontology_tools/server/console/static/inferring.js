import { api } from "./api.js";
import { count } from "./dom.js";
import { showAgain } from "./navigation.js";
import { actionButton, toast } from "./widgets.js";

/** Derives from the queries what each tool needs and produces, as the `infer` command does. */
export function inferButton() {
  const infer = actionButton("Work out the connections", async () => {
    const { added, removed } = await api("infer");
    toast(`Added ${count(added, "connection")} from the queries, and removed ${removed}.`);
    if (infer.isConnected) showAgain();
  });
  return infer;
}
