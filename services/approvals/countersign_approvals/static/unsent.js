// Keeps what is typed into a field with `data-keep="what it is"` in this browser, for this person
// and this page, until it is sent or they sign out.

import { myName } from "./api.js";

const KEPT_FOR_MS = 7 * 24 * 3600 * 1000;
const ANYONES = "unsent\n";
const mine = `${ANYONES}${myName}\n`;
const here = `${mine}${location.pathname}\n`;

const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
const read = (key) => JSON.parse(localStorage.getItem(key));
const keyOf = (field) => here + field.dataset.keep;
const fieldsIn = (root) => [...root.querySelectorAll("[data-keep]")];

export function keepUnsent() {
  for (const key of keysUnder(ANYONES)) {
    if (Date.now() - read(key).at > KEPT_FOR_MS) localStorage.removeItem(key);
  }
  document.addEventListener("input", ({ target }) => target.dataset.keep && keep(target));
  document.addEventListener("answered", ({ detail: { form, trouble } }) => {
    if (trouble) return;
    fieldsIn(form).forEach(forget);
    restore();
  });
  document.addEventListener("submit", ({ target, submitter }) => {
    if ((submitter?.dataset.call ?? target.dataset.call) !== "DELETE /v1/session") return;
    for (const key of keysUnder(mine)) localStorage.removeItem(key);
  });
  document.addEventListener("refreshed", restore);
  // Another tab may have sent it, or written on.
  for (const change of ["storage", "pageshow"]) addEventListener(change, restore);
  // Some browsers let a person type before this script has run.
  fieldsIn(document).filter((field) => field.value !== field.defaultValue).forEach(keep);
  restore();
}

function keep(field) {
  if (field.value === field.defaultValue) return forget(field);
  localStorage.setItem(keyOf(field), JSON.stringify({ text: field.value, at: Date.now() }));
}

function forget(field) {
  localStorage.removeItem(keyOf(field));
}

function restore() {
  const fields = fieldsIn(document);
  for (const field of fields) {
    const text = read(keyOf(field))?.text ?? field.defaultValue;
    if (field.value === text || field.readOnly) continue;
    field.value = text;
    field.dispatchEvent(new Event("restored", { bubbles: true }));
  }
  showStranded(keysUnder(here).filter((key) => !fields.some((field) => keyOf(field) === key)));
}

/** A colleague has closed the item, so the field is gone. Its text can still be copied. */
function showStranded(keys) {
  const place = document.getElementById("stranded");
  if (!place || place.dataset.keys === keys.join()) return;
  place.dataset.keys = keys.join();
  place.hidden = !keys.length;
  place.replaceChildren(
    ...keys.map((key) => {
      const notice = document.getElementById("stranded-text").content.cloneNode(true);
      notice.querySelector("span").textContent = key.slice(here.length);
      notice.querySelector(".quote").textContent = read(key).text;
      notice.querySelector("button").addEventListener("click", () => {
        localStorage.removeItem(key);
        restore();
      });
      return notice;
    }),
  );
}
