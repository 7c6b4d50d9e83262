import { askForToken } from "./signin.js";

/** What the server said of this viewer, and `viewAs`: the roles that a curator is viewing as, or null. */
export const session = { viewAs: JSON.parse(sessionStorage.getItem("viewAs")) };

export const isCurating = () => session.curates && !session.viewAs;

/** `isInDoubt` means that the request may have taken effect all the same. A fault has a `path`, and perhaps a `fix`. */
export class Refusal extends Error {
  constructor(message, details) {
    super(message);
    Object.assign(this, details);
  }
}

// A JavaScript number would round a 64-bit integer, and turn 1.0 into 1.
const exactly = (_, value, context) =>
  typeof value === "number" && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

export const parseExactly = (json) => JSON.parse(json, exactly);

/** Asks for a token when the server wants one, and then carries on, so an edit survives a token that expires. */
export async function api(action, body = {}) {
  const token = sessionStorage.getItem("token");
  const { status, answer } = await post(action, body, token).catch(() => {
    throw new Refusal("No answer came from the server. Check that it is still running.", { isInDoubt: true });
  });
  if (status === 200 && answer !== undefined) return answer;
  const problem = answer?.error?.message ?? answer?.error ?? `The server failed (${status}). Its log says why.`;
  if (status === 401) {
    await askForToken(token && problem);
    return api(action, body);
  }
  const isRefused = status >= 400 && status < 500;
  const isInDoubt = answer?.in_doubt ?? !isRefused;
  throw new Refusal(problem, { status, path: answer?.path, fix: answer?.fix, isInDoubt });
}

async function post(action, body, token) {
  const response = await fetch(`console/api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ view_as: session.viewAs, ...body }),
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  return { status: response.status, answer: isJson ? parseExactly(await response.text()) : undefined };
}

export function viewAs(roles) {
  session.viewAs = roles;
  sessionStorage.setItem("viewAs", JSON.stringify(roles));
}
