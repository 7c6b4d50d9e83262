// Pages are addressed by the fragment, as `#/tool?name=x`, so the console works under any path.

let hasUnsavedWork = () => false;

export function currentAddress() {
  const [page, ...search] = location.hash.slice("#/".length).split("?");
  return { page, query: new URLSearchParams(search.join("?")) };
}

/** Until the next page is shown, ask before leaving whenever `test` holds. */
export function guardLeaving(test) {
  hasUnsavedWork = test;
}

export function mayLeave() {
  if (hasUnsavedWork() && !confirm("Leave without saving your changes?")) return false;
  hasUnsavedWork = () => false;
  return true;
}

export function onNavigation(show) {
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
  addEventListener("hashchange", (event) => (mayLeave() ? show() : history.pushState(null, "", event.oldURL)));
}
