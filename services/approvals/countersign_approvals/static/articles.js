// Saving and deleting an article, and trying a question.

import { call } from "./api.js";
import {
  askBeforeLeaving, callout, element, forgetSavedOnInput, isEdited, leaveFor, onSubmit, show,
} from "./editing.js";

const LIST = "/console/admin/articles";
const editor = document.getElementById("article");
const trial = document.getElementById("trial");
const named = (id) => `?${new URLSearchParams({ id })}`;

onSubmit(trial, tryQuestion);
if (editor) {
  askBeforeLeaving(() => ["title", "body", "url"].some((name) => isEdited(editor.elements[name])));
  forgetSavedOnInput(editor);
  onSubmit(editor, change);
}

async function change(button) {
  const { answer, trouble } = await send(button.id === "delete");
  if (trouble) return (await showTheirs()) ? undefined : trouble;
  if (!answer.article) return leaveFor(`${LIST}?show=deleted`);
  const done = answer.searchable ? "searchable" : "stored";
  return leaveFor(`${LIST}/edit${named(answer.article.id)}&done=${done}`);
}

function send(deleting) {
  const { id, version } = editor.dataset;
  const fields = Object.fromEntries(new FormData(editor));
  if (!id) return call("POST", "/v1/articles", fields);
  if (deleting) return call("POST", `/v1/article/delete${named(id)}`, { based_on: version });
  return call("PUT", `/v1/article${named(id)}`, { ...fields, based_on: version });
}

/** Says whether it has changed meanwhile. Once that is on show, the next save may replace it. */
async function showTheirs() {
  const { id, version } = editor.dataset;
  const { answer: theirs } = id ? await call("GET", `/v1/article${named(id)}`) : {};
  if (!theirs || theirs.version === version) return false;
  editor.dataset.version = theirs.version;
  editor.elements.save.textContent = theirs.deleted ? "Restore it with my text" : "Save mine over it";
  // Deleting it again would be for good.
  if (theirs.deleted) editor.elements.delete?.remove();
  const deed = `${theirs.edited_by ?? "An import"} ${theirs.deleted ? "deleted" : "changed"}`;
  const box = document.getElementById("theirs");
  show(
    box,
    callout("warn", `Nothing was changed: ${deed} this article after you opened it. It now reads:`),
    element(
      "p",
      { className: "quote as-written" },
      element("strong", {}, theirs.title),
      `\n\n${theirs.body}\n\n${theirs.url ?? ""}`.trimEnd(),
    ),
  );
  box.focus(); // off the button, where a second Enter would replace it unread
  return true;
}

async function tryQuestion() {
  const { answer, trouble } = await call("POST", "/v1/articles/try", { text: trial.elements.text.value });
  if (trouble) return trouble;
  const { close_enough: closeEnough, passages, ignored } = answer;
  show(
    document.getElementById("passages"),
    closeEnough
      ? callout("good", "The first passage is close enough to answer from.")
      : callout("warn", "Nothing is close enough to answer from. The customer would get suggestions or a person."),
    ignored.length && callout("warn", `Text that gives the agent orders is ignored, in: ${ignored.join(", ")}.`),
    passages.length && element("ol", { className: "entries" }, ...passages.map(passage)),
  );
}

function passage({ article_id: id, title, section, text }) {
  const name = section === title ? title : `${title} › ${section}`;
  return element(
    "li",
    {},
    element("a", { href: `${LIST}/edit${named(id)}` }, name),
    element("p", { className: "as-written muted" }, text),
  );
}
