const csrfToken = document.querySelector('meta[name="csrf-token"]').content;

/** Gives the JSON API's `answer`, or else the `trouble` in words. */
export async function call(method, url, body, headers = {}) {
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRF-Token": csrfToken, ...headers },
      body: JSON.stringify(body),
    });
  } catch {
    return { trouble: "The server could not be reached. Check what happened before you try again." };
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return { answer };
  return { trouble: answer.detail ?? `The server answered ${response.status}.` };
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
  output.className = `callout ${allowed ? "good" : "warn"}`;
  button.disabled = !allowed;
}
