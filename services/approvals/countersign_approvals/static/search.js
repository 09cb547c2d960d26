// The key / goes to the search box, unless the queue's keys are turned off.

export function useSearchKey() {
  const box = document.getElementById("search");
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!box || localStorage.keys === "off" || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
