// Keeps the parts of a page that are marked `data-live` level with the server, and fires
// `refreshed` on the document once it has changed any.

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
    for (const inner of directlyWithin(outline)) inner.replaceWith(inner.id);
    return { id: element.id, element, html: outline.outerHTML };
  });
}

function directlyWithin(part) {
  const all = [...part.querySelectorAll("[data-live]")];
  return all.filter((inner) => inner.parentElement.closest("[data-live]") === part);
}

let latest = 0;
let lastText;

export async function refresh() {
  const mine = ++latest;
  const { text = null, isMissing } = await fetchPage();
  if (mine !== latest) return;
  document.getElementById("connection").hidden = text !== null;
  if (text === null || text === lastText) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  const hasEnded = followSession(page) === "ended";
  lastText = hasEnded ? null : text;
  if (hasEnded) return reloadUnlessTyping();
  // It has been erased, so what it said must leave the screen too.
  if (isMissing && [...asSent.keys()].some((id) => !page.getElementById(id))) return location.reload();
  update(page);
}

export function keepLive() {
  async function loop() {
    await refresh();
    setTimeout(loop, document.hidden ? 4 * EVERY_MS : EVERY_MS);
  }

  if (asSent.size) {
    setTimeout(loop, EVERY_MS);
    document.addEventListener("visibilitychange", refresh);
  }
}

/** To the sign-in form. Only fields with `data-keep` would outlast that. */
function reloadUnlessTyping() {
  const fields = [...document.querySelectorAll("main :read-write:not([data-keep])")];
  if (fields.every((field) => field.value === field.defaultValue)) location.reload();
}

async function fetchPage() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(15000) });
    if (response.status >= 500) return {};
    if (!response.headers.get("Content-Type")?.startsWith("text/html")) return {};
    return { text: await response.text(), isMissing: response.status === 404 };
  } catch {
    return {};
  }
}

function update(page) {
  document.title = page.title;
  const focused = document.activeElement;
  for (const { id, element: fresh, html } of partsOf(page)) {
    const part = document.getElementById(id);
    if (!part || asSent.get(id) === html) continue;
    asSent.set(id, html);
    for (const inner of directlyWithin(fresh)) {
      inner.replaceWith(document.getElementById(inner.id) ?? inner);
    }
    showLocalTimes(fresh);
    part.hidden = fresh.hidden;
    part.replaceChildren(...fresh.childNodes);
  }
  document.dispatchEvent(new Event("refreshed"));
  if (focused !== document.activeElement) successorOf(focused).focus({ preventScroll: true });
}

/** Never a button that now says something else, which a second Enter would press. */
function successorOf(focused) {
  const again = focused.isConnected ? focused : document.getElementById(focused.id);
  const isAnother = again?.matches("button") && again.textContent !== focused.textContent;
  return again && !isAnother ? again : document.getElementById("main");
}
