// j and k move through the queue. A control's `data-key` focuses it, and only Enter presses it,
// so no stray key can decide anything.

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
    if (event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const target = event.key in STEPS ? neighbour(STEPS[event.key]) : control(event.key);
    if (target) {
      event.preventDefault();
      target.focus();
    }
  });
}

function neighbour(step) {
  const rows = [...document.querySelectorAll("#queue a")];
  const focused = rows.indexOf(document.activeElement);
  const from = focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent);
  return rows[Math.max(0, Math.min(rows.length - 1, from + step))];
}

function control(key) {
  return [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
}
