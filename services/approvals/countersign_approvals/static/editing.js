// What the pages for the policy, the articles and uploads share, and builders for any page.

/** Strings among the children become text, never markup. Falsy ones are left out. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function show(box, ...children) {
  box.replaceChildren(...children.filter(Boolean));
  box.hidden = !box.hasChildNodes();
}

export function callout(tone, ...children) {
  return element("p", { className: `callout ${tone}` }, ...children);
}

export function table(label, titles, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((c) => element(tag, {}, ...[c].flat())));
  const head = element("thead", {}, row("th", titles));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const frame = { className: "scrolls", tabIndex: 0, role: "group", ariaLabel: label };
  return element("div", frame, element("table", {}, head, body));
}

/** Runs `action` on each submit, one at a time, and shows the trouble that it returns. */
export function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    const error = form.querySelector(".error");
    form.ariaBusy = "true";
    error.textContent = "";
    error.textContent = (await action(event.submitter)) ?? "";
    form.ariaBusy = "false";
  });
}

let leaving = false;

export function askBeforeLeaving(wouldLoseWork) {
  addEventListener("beforeunload", (event) => {
    if (!leaving && wouldLoseWork()) event.preventDefault();
  });
}

/** "Saved" stops being true at the next keystroke. */
export function forgetSavedOnInput(form) {
  form.addEventListener("input", () => document.getElementById("saved")?.classList.add("outdated"));
}

export function isEdited(field) {
  return field.value !== field.defaultValue.replaceAll(/\r\n?/g, "\n");
}

/** Never resolves, so that the form stays busy until the next page is there. */
export function leaveFor(address) {
  leaving = true;
  location.assign(address);
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  return new Promise(() => {});
}
