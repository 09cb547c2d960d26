// What the sign-in, account and People pages add to their forms.

/** What follows a form's success, by its `data-then`. */
const THEN = {
  credentials: ({ name, password, token }) =>
    showOnce(`Name: ${name}\nPassword: ${password}\nAPI token: ${token}`),
  async "recovery-codes"({ recovery_codes: codes }) {
    await showOnce(codes.join("\n"));
    location.reload();
  },
  go: ({ url }, form) => location.assign(url ?? form.dataset.to),
  say: (_, form) => (form.querySelector("output").textContent = form.dataset.says),
};

document.addEventListener("answered", (event) => {
  const { form, answer, trouble } = event.detail;
  form.querySelector("output")?.replaceChildren();
  if (!trouble) {
    // These pages are about to go, and have nothing to refresh.
    if (["go", "recovery-codes"].includes(form.dataset.then)) event.preventDefault();
    return THEN[form.dataset.then]?.(answer, form);
  }
  const step = form.querySelector("[data-when-told]");
  if (step?.hidden && trouble === step.dataset.whenTold) {
    event.preventDefault();
    step.hidden = false;
    step.querySelector("input").focus();
  }
});

document.addEventListener("input", ({ target: { form } }) => {
  const again = form?.querySelector("[data-repeats]");
  const differs = again && again.value !== form.elements[again.dataset.repeats].value;
  again?.setCustomValidity(differs ? "This is not the same as the new password." : "");
});

/** Settles when the reader has put it away. Escape does not, since it is never shown again. */
function showOnce(text) {
  const dialog = document.getElementById("shown-once");
  const [place, copy] = [dialog.querySelector("pre"), dialog.querySelector("[data-copy]")];
  place.textContent = text;
  copy.textContent = "Copy";
  copy.hidden = !navigator.clipboard;
  copy.onclick = () => navigator.clipboard.writeText(text).then(() => (copy.textContent = "Copied"));
  dialog.oncancel = (event) => event.preventDefault();
  dialog.showModal();
  return new Promise((closed) => (dialog.onclose = closed)).then(() => place.replaceChildren());
}

const provider = document.getElementById("provider");
if (provider) {
  provider.search = new URLSearchParams({ back_to: location.href.slice(location.origin.length) });
}
