import { element } from "./editing.js";

/** Whether the person agrees. The focus starts on Cancel, so a second Enter agrees to nothing. */
export function agrees(question, action) {
  const choices = element(
    "form",
    { method: "dialog", className: "actions" },
    element("button", { value: "yes", className: "primary" }, action),
    element("button", { autofocus: true }, "Cancel"),
  );
  const dialog = element("dialog", { className: "card", ariaLabel: question }, element("p", {}, question), choices);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    });
  });
}
