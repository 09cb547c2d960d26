// The queue's filters live in the address, which the live refresh reads.

import { refresh } from "./live.js";

export function filterQueue() {
  const form = document.getElementById("filters");
  form?.addEventListener("change", () => {
    const address = new URL(location);
    address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", address);
    refresh();
  });
}
