// Keeps the parts of a page that are marked `data-live` level with the server.

const EVERY_MS = 1500;
const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

// What the server last sent for each part. A part is replaced only when that changes, so
// whatever a reviewer is typing into it survives.
const asSent = new Map(
  [...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]),
);

/** Returns a function that refreshes the page at once. */
export function keepLive() {
  let latest = 0;

  async function refresh() {
    const mine = ++latest;
    const page = await fetchPage();
    if (mine !== latest) return;
    document.getElementById("connection").hidden = page !== null;
    if (page?.querySelector(".sign-in")) return location.reload();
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

async function fetchPage() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(15000) });
    if (!response.headers.get("Content-Type")?.startsWith("text/html")) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

function update(page) {
  document.title = page.title;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const part = document.getElementById(fresh.id);
    if (!part || asSent.get(fresh.id) === fresh.outerHTML) continue;
    asSent.set(fresh.id, fresh.outerHTML);
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    showLocalTimes(fresh);
    part.hidden = fresh.hidden;
    part.replaceChildren(...fresh.childNodes);
    if (focused) (document.getElementById(focused.id) ?? document.getElementById("main")).focus();
  }
}
