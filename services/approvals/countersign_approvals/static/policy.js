// Only the very text whose effects are on show can be saved, over the revision it was compared with.

import { call } from "./api.js";
import {
  askBeforeLeaving, callout, element, forgetSavedOnInput, isEdited, leaveFor, onSubmit, show, table,
} from "./editing.js";

const form = document.getElementById("policy");
const { toml, note, save } = form.elements;
const [mistakes, unchecked, effects] = ["mistakes", "unchecked", "effects"].map((id) =>
  document.getElementById(id),
);
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
let checked = null;

toml.addEventListener("input", () => offer(null));
forgetSavedOnInput(form);
askBeforeLeaving(() => isEdited(toml));
onSubmit(form, (button) => (button === save ? saveChecked() : check()));

function offer(edit, ...shown) {
  checked = edit;
  save.disabled = !edit;
  show(effects, ...shown);
  unchecked.hidden = !effects.hidden;
}

async function check() {
  const text = toml.value;
  offer(null);
  show(mistakes);
  const { answer, trouble } = await call("POST", "/v1/policy/check", { toml: text });
  if (text !== toml.value) return;
  if (trouble) return show(mistakes, trouble);
  if (answer.mistakes.length) return show(mistakes, element("ul", {}, ...answer.mistakes.map(mistake)));

  const { current } = answer;
  const basedOn = current?.revision ?? 0;
  if (current?.toml === text) {
    offer(null, callout("info", "This is the current policy, so there is nothing to save."));
  } else {
    const overtaken = basedOn !== Number(form.dataset.basedOn) && newerWarning(current);
    offer({ toml: text, based_on: basedOn }, overtaken, ...changes(answer), ...replay(answer.replay));
  }
  document.getElementById("effects-title").focus();
}

async function saveChecked() {
  const { answer, trouble } = await call("PUT", "/v1/policy", { ...checked, note: note.value });
  if (answer) return leaveFor(`/console/admin/policy?saved=${answer.revision}`);
  offer(null);
  form.elements.check.focus();
  return `${trouble} Your text is still here: check it again.`;
}

function mistake(words) {
  const [, number] = words.match(/^not valid TOML: .*\(at line (\d+), column \d+\)$/) ?? [];
  const jump = { type: "button", onclick: () => selectLine(Number(number)) };
  return element("li", {}, `${words} `, number && element("button", jump, `Show line ${number}`));
}

function selectLine(number) {
  const lines = toml.value.split("\n");
  const end = lines.slice(0, number).join("\n").length;
  toml.setSelectionRange(end, end);
  toml.focus(); // scrolls to a caret, but not to a selection
  toml.setSelectionRange(end - lines[number - 1].length, end);
}

function newerWarning({ revision, set_by: by }) {
  return callout(
    "warn",
    `${by} saved revision ${revision} after you opened this page. Yours is compared with that, ` +
      "and saving it undoes whatever of theirs it lacks.",
  );
}

function changes({ differences, diff }) {
  const rows = differences.map(({ key, was, now }) => [element("code", {}, key), was, now]);
  const lines = diff.map((line) =>
    line.startsWith("@@")
      ? element("p", { className: "muted" }, `Line ${line.match(/\+(\d+)/)[1]}`)
      : element("p", { className: { "+": "good", "-": "bad" }[line[0]] ?? "" }, line),
  );
  return [
    rows.length
      ? table("Changed keys", ["Key", "Now", "Once saved"], rows)
      : element("p", {}, "Only comments or layout. The rules and the version stay the same."),
    element(
      "details",
      { open: !rows.length },
      element("summary", {}, "Line by line"),
      element("div", { className: "diff" }, ...lines),
    ),
  ];
}

function replay({ requests, changed, changes: newest, cost, since, for_a_person: forAPerson }) {
  const heading = element("h3", {}, "Tried on past requests");
  if (!requests) return [heading, element("p", {}, "There are none to try it on yet.")];
  const outcome = (amount, rule) => [amount, element("small", {}, rule)];
  const rows = newest.map((change) => [
    [change.order_id, element("small", {}, day.format(new Date(change.asked_at)))],
    outcome(change.was_amount, change.was),
    outcome(change.would_be_amount, change.would_be),
  ]);
  const summary = [
    `${changed.toLocaleString()} of ${requests.toLocaleString()} past requests would change.`,
    cost.length ? `It would have cost ${cost.join(", and ")}.` : !forAPerson && "The cost is the same.",
    forAPerson && `Not costed, since a person decides under one of the two policies: ${forAPerson.toLocaleString()}.`,
  ];
  const notes = [
    "Each is tried under the current policy and under yours, on its order as it stood then.",
    since && `Only the newest were tried: those since ${day.format(new Date(since))}.`,
    changed > rows.length && `The newest ${rows.length} are listed, and all are counted.`,
  ];
  return [
    heading,
    callout(changed ? "warn" : "good", summary.filter(Boolean).join(" ")),
    element("p", { className: "muted" }, notes.filter(Boolean).join(" ")),
    rows.length && table("Requests that would change", ["Order", "Current policy", "Yours"], rows),
  ];
}
