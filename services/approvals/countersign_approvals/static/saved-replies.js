// Puts a saved reply into the reply box, and saves what is in the box as one.

import { call } from "./api.js";
import { sayWhatIsWrong } from "./forms.js";

export function useSavedReplies() {
  const box = () => document.getElementById("reply");

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (form.id !== "insert-reply") return;
    event.preventDefault();
    const { answer, trouble } = await call("GET", `/v1/saved-replies/${form.saved.value}`);
    sayWhatIsWrong(form, trouble);
    if (answer) insert(box(), answer.text);
  });
  document.addEventListener("formdata", ({ target, formData }) => {
    if (target.id === "save-reply") formData.set("text", box().value);
  });
}

/** At the caret, or after the selection: nothing that was typed is replaced. */
function insert(box, text) {
  const at = box.selectionEnd;
  const before = /\S$/.test(box.value.slice(0, at)) ? " " : "";
  const after = /^\S/.test(box.value.slice(at)) ? " " : "";
  box.setRangeText(before + text + after, at, at, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}
