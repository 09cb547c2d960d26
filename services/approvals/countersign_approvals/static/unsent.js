// Keeps what is typed into a field with `data-keep="what it is"` in this browser, for this person
// and this page, until it is sent or they sign out.

import { myName } from "./api.js";

const KEPT_FOR_MS = 7 * 24 * 3600 * 1000;
const ANYONES = "unsent\n";
const IN_DOUBT = "\nin doubt";
const mine = `${ANYONES}${myName}\n`;
const here = `${mine}${location.pathname}\n`;

const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
const read = (key) => JSON.parse(localStorage.getItem(key));
const keyOf = (field) => here + field.dataset.keep;
const fieldsIn = (root) => [...root.querySelectorAll("[data-keep]")];

export function keepUnsent() {
  forget(...keysUnder(ANYONES).filter((key) => Date.now() - read(key).at > KEPT_FOR_MS));
  document.addEventListener("input", ({ target }) => target.dataset.keep && keep(target));
  document.addEventListener("answered", ({ detail: { form, trouble } }) => {
    if (trouble) return;
    for (const key of fieldsIn(form).map(keyOf)) forget(key, key + IN_DOUBT);
    restore();
  });
  // Some browsers drop the answer as soon as leaving begins, and others never say that it has.
  for (const leaving of ["beforeunload", "pagehide"]) addEventListener(leaving, doubtWhatIsOnItsWay);
  document.addEventListener("submit", ({ target, submitter }) => {
    if ((submitter?.dataset.call ?? target.dataset.call) !== "DELETE /v1/session") return;
    forget(...keysUnder(mine));
  });
  document.addEventListener("refreshed", restore);
  // Another tab may have sent it, or written on.
  for (const change of ["storage", "pageshow"]) addEventListener(change, restore);
  // Some browsers let a person type before this script has run.
  fieldsIn(document).filter((field) => field.value !== field.defaultValue).forEach(keep);
  restore();
}

function keep(field) {
  if (field.value === field.defaultValue) return forget(keyOf(field));
  localStorage.setItem(keyOf(field), JSON.stringify({ text: field.value, at: Date.now() }));
}

function forget(...keys) {
  for (const key of keys) localStorage.removeItem(key);
}

/** It has most likely arrived, so back in its field it would be sent twice. */
function doubtWhatIsOnItsWay() {
  if (!document.getElementById("stranded")) return;
  const onTheirWay = fieldsIn(document).filter((field) => field.form.ariaBusy === "true");
  for (const key of onTheirWay.map(keyOf).filter(read)) {
    localStorage.setItem(key + IN_DOUBT, localStorage.getItem(key));
    forget(key);
  }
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

/** Text that is in doubt, or whose item a colleague has closed, can still be copied. */
function showStranded(keys) {
  const place = document.getElementById("stranded");
  if (!place || place.dataset.keys === keys.join()) return;
  place.dataset.keys = keys.join();
  place.hidden = !keys.length;
  place.replaceChildren(
    ...keys.map((key) => {
      const notice = document.getElementById("stranded-text").content.cloneNode(true);
      const [what] = key.slice(here.length).split("\n");
      const fate = key.endsWith(IN_DOUBT) ? "may have been sent: you left before it was confirmed" : "was not sent";
      notice.querySelector("strong").textContent = `Your ${what} ${fate}`;
      notice.querySelector(".quote").textContent = read(key).text;
      notice.querySelector("button").addEventListener("click", () => {
        forget(key);
        restore();
      });
      return notice;
    }),
  );
}
