// j and k move through the queue, and x ticks a request. A control's `data-key` focuses it, and
// only Enter presses it, so no stray key can decide anything.

const STEPS = { j: 1, k: -1 };

export function useKeys() {
  document.addEventListener("click", (event) => {
    if (!event.target.matches("#keys")) return;
    localStorage.keys = event.target.checked ? "on" : "off";
  });
  const toggle = document.getElementById("keys");
  if (toggle) toggle.checked = localStorage.keys !== "off";

  document.addEventListener("keydown", (event) => {
    if (!toggle?.checked || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("dialog")) return;
    if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.key === "x") return currentRow()?.querySelector(".tick input")?.click();
    const target = event.key in STEPS ? neighbour(STEPS[event.key]) : control(event.key);
    if (target) {
      event.preventDefault();
      target.focus();
    }
  });
}

/** The one with the focus, or else the one that is open. */
function currentRow() {
  return (
    document.querySelector("#queue li:focus-within") ?? document.querySelector("#queue li:has([aria-current])")
  );
}

function neighbour(step) {
  const rows = [...document.querySelectorAll("#queue li")];
  const next = Math.max(0, Math.min(rows.length - 1, rows.indexOf(currentRow()) + step));
  return rows[next]?.querySelector("a");
}

function control(key) {
  return [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
}
