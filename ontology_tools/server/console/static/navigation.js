// Pages are addressed by the fragment, as `#/tool?name=x`, so the console works under any path.

const LIST = "#/";
/** By address: how far the page was scrolled when it was left, and for which address. */
const places = new Map();
let lastList = LIST;
let guard = () => false;
let showPage = null;

const isList = (address) => address.split("?")[0] === LIST;

export function currentAddress() {
  const [page, ...search] = location.hash.slice("#/".length).split("?");
  return { page, query: new URLSearchParams(search.join("?")) };
}

/** For a page that has changed what it shows. Back leads past the old address. */
export const replaceAddress = (address) => history.replaceState(history.state, "", address);

/** The list of tools, with the search that it last had. */
export const listAddress = () => lastList;

/** Until the next page is shown, ask before leaving whenever `test` holds. */
export function guardLeaving(test) {
  guard = test;
}

export const hasUnsavedWork = () => guard();

export function mayLeave() {
  if (guard() && !confirm("Leave without saving your changes?")) return false;
  guard = () => false;
  return true;
}

/** A page that someone comes back to is as they left it. Any other starts at the top. */
export function goToPlace(main, moveFocus) {
  const address = location.hash || LIST;
  const place = (history.state?.wasShown || isList(address)) && places.get(address);
  history.replaceState({ wasShown: true }, "");
  if (place && moveFocus) [...main.querySelectorAll("a")].find((link) => link.hash === place.leftFor)?.focus();
  scrollTo(0, place ? place.top : 0);
}

/** For when what the page shows has changed on the server. */
export const showAgain = () => showPage({ moveFocus: false });

export function onNavigation(show) {
  showPage = show;
  history.scrollRestoration = "manual";
  addEventListener("beforeunload", (event) => guard() && event.preventDefault());
  addEventListener("hashchange", (event) => {
    if (!mayLeave()) return history.pushState(null, "", event.oldURL);
    const left = new URL(event.oldURL).hash || LIST;
    places.set(left, { top: scrollY, leftFor: location.hash });
    if (isList(left)) lastList = left;
    show();
  });
}
