// While a draft is being rewritten, its marks and sources follow the text in the box.

import { call } from "./api.js";

const PAUSE_MS = 500;
const plain = (text) => text.trim().split(/\s+/).join(" ");
let waiting;

export function followEdits() {
  for (const change of ["input", "restored"]) {
    document.addEventListener(change, ({ target }) => target.id === "draft" && follow(target));
  }
  const box = document.getElementById("draft");
  if (box) follow(box);
}

function follow(box) {
  const text = box.value;
  const isEdited = ![plain(box.defaultValue), ""].includes(plain(text));
  for (const part of document.querySelectorAll("[data-while]")) {
    part.hidden = (part.dataset.while === "edited") !== isEdited;
  }
  clearTimeout(waiting);
  if (!isEdited) return;
  const cites = document.getElementById("cites");
  cites.textContent = "Finding its sources…";
  waiting = setTimeout(async () => {
    const { answer, trouble } = await call("POST", box.dataset.sources, { text });
    if (box.value === text) cites.textContent = trouble ?? describe(answer);
  }, PAUSE_MS);
}

function describe(sources) {
  const names = sources.map(({ title, section }) => [...new Set([title, section])].filter(Boolean).join(" › "));
  if (!names.length) return "It follows no help-center passage, so it will cite none.";
  return `It will cite: ${[...new Set(names)].join("; ")}.`;
}
