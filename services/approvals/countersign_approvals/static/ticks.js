// The requests that are ticked in the queue. They stay so in this tab, across pages and filters.

import { myName } from "./api.js";

const KEY = `ticked\n${myName}`;
const boxes = () => [...document.querySelectorAll("#queue .tick input")];
const ticked = () => JSON.parse(sessionStorage.getItem(KEY)) ?? [];
const store = (ids) => sessionStorage.setItem(KEY, JSON.stringify([...new Set(ids)]));

export function untick(ids) {
  store(ticked().filter((id) => !ids.includes(id)));
}

export function keepTicks() {
  const bar = document.getElementById("ticked");
  if (!bar) return;
  const most = Number(bar.dataset.most);

  function show() {
    const ids = ticked();
    for (const box of boxes()) box.checked = ids.includes(box.value);
    bar.hidden = !ids.length;
    const count = `${ids.length} ticked${ids.length < most ? "" : ", the most at once"}`;
    const status = bar.querySelector("strong");
    if (status.textContent !== count) status.textContent = count;
    const query = new URLSearchParams(location.search);
    for (const id of ids) query.append("id", id);
    bar.querySelector("a").search = query;
  }

  function tick(some) {
    store([...new Set([...ticked(), ...some.map((box) => box.value)])].slice(0, most));
    show();
  }

  function dropClosed() {
    const closed = document.querySelector("[data-closed]");
    if (closed) untick([closed.dataset.closed]);
    show();
  }

  document.getElementById("queue").addEventListener("change", ({ target: box }) => {
    if (!box.checked) untick([box.value]);
    tick(box.checked ? [box] : []);
  });
  document.getElementById("tick-all").addEventListener("click", () => tick(boxes()));
  document.getElementById("tick-none").addEventListener("click", () => {
    store([]);
    show();
    document.querySelector("#queue a")?.focus();
  });
  document.addEventListener("refreshed", dropClosed);
  addEventListener("pageshow", show);
  dropClosed();
}
