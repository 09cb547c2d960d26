const tokenIn = (page) => page.querySelector('meta[name="csrf-token"]');
const token = tokenIn(document);
export const myName = token.dataset.holder;

const UNREACHABLE = "The server could not be reached. Check what happened before you try again.";
const FAULT = "Something went wrong on the server. Check what happened before you try again.";
const SIGNED_OUT = "Your session has ended, so nothing was done. Sign in again in a new tab, then try again here.";

/** Gives the JSON API's `answer`, or else the `trouble` in words. */
export async function call(method, url, body, headers = {}) {
  const send = () =>
    fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRF-Token": token.content, ...headers },
      body: JSON.stringify(body),
    });
  let response;
  try {
    response = await send();
    if (token.content && [401, 403].includes(response.status)) {
      const session = followSession(await thisPageAfresh());
      if (session === "ended") return { trouble: SIGNED_OUT };
      if (session === "renewed") response = await send();
    }
  } catch {
    return { trouble: UNREACHABLE };
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return { answer };
  return { trouble: response.status === 500 || !answer.detail ? FAULT : answer.detail };
}

async function thisPageAfresh() {
  const response = await fetch(location.href);
  if (response.status >= 500) throw new Error("the page says nothing of the session");
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Learns from a fresh copy of the page whether the session is the "same", "ended" or "renewed".
 * Signing in again in another tab renews it, so that nobody has to reload and lose their words.
 */
export function followSession(page) {
  const fresh = tokenIn(page);
  // As when a second factor has become required: the session is the same, but opens no page.
  const isTurnedAway = page.querySelector(".sign-in") !== null && !document.querySelector(".sign-in");
  const hasEnded = isTurnedAway || !fresh.content || fresh.dataset.holder !== token.dataset.holder;
  document.getElementById("signed-out")?.toggleAttribute("hidden", !hasEnded);
  if (hasEnded) return "ended";
  if (fresh.content === token.content) return "same";
  token.content = fresh.content;
  return "renewed";
}

const latest = new WeakMap();

/**
 * Says in `box`'s output what its button would do, and enables the button only once that is shown.
 * `describe` gives `{ text, allowed }`, and is not called while someone is still typing.
 */
export async function foretell(box, describe) {
  const [output, button] = [box.querySelector("output"), box.querySelector("[data-foretold]")];
  latest.set(box, describe);
  button.disabled = true;
  await new Promise((resume) => setTimeout(resume, 200));
  if (latest.get(box) !== describe) return;
  const { text, allowed = false } = await describe();
  if (latest.get(box) !== describe) return;
  output.textContent = text;
  output.className = text && `callout ${allowed ? "good" : "warn"}`;
  button.disabled = !allowed;
}
