import { askForToken } from "./signin.js";

/** What the server said of this viewer, and `viewAs`: the roles that a curator is viewing as, or null. */
export const session = { viewAs: JSON.parse(sessionStorage.getItem("viewAs")) };

export class Refusal extends Error {
  constructor(message, status, path) {
    super(message);
    Object.assign(this, { status, path });
  }
}

// A JavaScript number would round a 64-bit integer, and turn 1.0 into 1.
const exactly = (_, value, context) =>
  typeof value === "number" && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

/** Asks for a token when the server wants one, and then carries on, so an edit survives a token that expires. */
export async function api(action, body = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`console/api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ view_as: session.viewAs, ...body }),
  }).catch(() => {
    throw new Refusal("The server cannot be reached. Check that it is still running.");
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  const answer = isJson ? JSON.parse(await response.text(), exactly) : null;
  if (response.ok && isJson) return answer;
  const problem =
    answer?.error?.message ?? answer?.error ?? `The server failed (${response.status}). Its log says why.`;
  if (response.status !== 401) throw new Refusal(problem, response.status, answer?.path);
  await askForToken(token && problem);
  return api(action, body);
}

export function viewAs(roles) {
  session.viewAs = roles;
  sessionStorage.setItem("viewAs", JSON.stringify(roles));
}
