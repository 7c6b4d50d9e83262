import { api } from "./api.js";
import { count } from "./dom.js";
import { showAgain } from "./navigation.js";
import { button, notice, toast } from "./widgets.js";

/** Derives from the queries what each tool needs and produces, as the `infer` command does. */
export function inferButton() {
  const infer = button("Work out the connections", async () => {
    if (infer.ariaDisabled === "true") return;
    infer.ariaDisabled = "true";
    try {
      const { added, removed } = await api("infer");
      toast(`Added ${count(added, "connection")} from the queries, and removed ${removed}.`);
      if (infer.isConnected) showAgain();
    } catch (error) {
      infer.replaceWith(notice("error", error.message));
    }
  });
  return infer;
}
