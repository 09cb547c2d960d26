// The second click of a double-click never acts. By then the first may have put another control
// under the pointer: Resume in the place of Pause, or the next page's Approve.

const WITHIN_MS = 500;
const CONTROLS = "button, a, summary";

export function ignoreSecondClicks() {
  if (sessionStorage.lastClick) cover(JSON.parse(sessionStorage.lastClick));
  document.addEventListener("click", onClick, { capture: true });
  document.addEventListener("keydown", (event) => {
    const isHeld = event.repeat && event.key === "Enter";
    if (isHeld && !event.target.matches("textarea")) event.preventDefault();
  });
}

function onClick(event) {
  const { detail: count, target, clientX: x, clientY: y } = event;
  if (!count || !target.closest(CONTROLS)) return;
  if (count > 1) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  const click = { x, y, at: Date.now() };
  sessionStorage.lastClick = JSON.stringify(click);
  cover(click);
}

/** Not every browser counts taps, so for a moment the spot itself takes no clicks. */
function cover({ x, y, at }) {
  const remaining = at + WITHIN_MS - Date.now();
  if (remaining <= 0 || remaining > WITHIN_MS) return;
  const patch = document.createElement("div");
  patch.className = "just-clicked";
  Object.assign(patch.style, { left: `${x}px`, top: `${y}px` });
  patch.addEventListener("mousedown", (event) => event.preventDefault()); // it would move the focus
  document.body.append(patch);
  setTimeout(() => patch.remove(), remaining);
}
