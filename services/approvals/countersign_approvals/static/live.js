// Keeps the parts of a page that are marked `data-live` level with the server.

import { followSession } from "./api.js";

const EVERY_MS = 1500;
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

// What the server last sent for each part. A part is replaced only when that changes, so
// whatever a reviewer is typing into it survives.
const asSent = new Map(partsOf(document).map(({ id, html }) => [id, html]));

/** Outer ones first. A part within a part changes on its own. */
function partsOf(page) {
  return [...page.querySelectorAll("[data-live]")].map((element) => {
    const outline = element.cloneNode(true);
    for (const inner of outline.querySelectorAll("[data-live]")) inner.replaceWith(inner.id);
    return { id: element.id, element, html: outline.outerHTML };
  });
}

/** Returns a function that refreshes the page at once. */
export function keepLive() {
  let latest = 0;

  async function refresh() {
    const mine = ++latest;
    const page = await fetchPage();
    if (mine !== latest) return;
    document.getElementById("connection").hidden = page !== null;
    if (page && followSession(page) === "ended") return reloadUnlessTyping();
    if (page) update(page);
  }

  async function loop() {
    await refresh();
    setTimeout(loop, document.hidden ? 4 * EVERY_MS : EVERY_MS);
  }

  if (asSent.size) {
    setTimeout(loop, EVERY_MS);
    document.addEventListener("visibilitychange", refresh);
  }
  return refresh;
}

/** To the sign-in form. Only fields with `data-keep` would outlast that. */
function reloadUnlessTyping() {
  const fields = [...document.querySelectorAll("main :read-write:not([data-keep])")];
  if (fields.every((field) => field.value === field.defaultValue)) location.reload();
}

async function fetchPage() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(15000) });
    if (response.status >= 500) return null;
    if (!response.headers.get("Content-Type")?.startsWith("text/html")) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

function update(page) {
  document.title = page.title;
  const focused = document.activeElement;
  for (const { id, element: fresh, html } of partsOf(page)) {
    const part = document.getElementById(id);
    if (!part || asSent.get(id) === html) continue;
    asSent.set(id, html);
    for (const inner of fresh.querySelectorAll("[data-live]")) {
      inner.replaceWith(document.getElementById(inner.id) ?? inner);
    }
    showLocalTimes(fresh);
    part.hidden = fresh.hidden;
    part.replaceChildren(...fresh.childNodes);
  }
  if (focused === document.activeElement) return;
  const again = focused.isConnected ? focused : document.getElementById(focused.id);
  (again ?? document.getElementById("main")).focus({ preventScroll: true });
}
