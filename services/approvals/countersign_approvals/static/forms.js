// Sends each form to the JSON API that its `data-call` names, such as "POST /v1/session".

const csrfToken = document.querySelector('meta[name="csrf-token"]').content;

const FLAGS = ["paused", "in_shop_records"];

export function sendForms(refresh) {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (!form.dataset.call) return;
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    const trouble = objection(form, submitter) ?? (await send(form, submitter, refresh));
    form.ariaBusy = "false";
    const place = form.querySelector(".error");
    if (place) place.textContent = trouble ?? "";
  });
}

function objection(form, button) {
  const { needs, needsEmpty } = button?.dataset ?? {};
  if (needs && !form.elements[needs].value.trim()) {
    form.elements[needs].focus();
    return "Fill this in first.";
  }
  if (needsEmpty && form.elements[needsEmpty].value.trim()) {
    form.elements[needsEmpty].closest("details").open = true;
    return "You have typed a lower amount. Approve that, or clear it.";
  }
}

/** Returns what went wrong, if anything did. */
async function send(form, button, refresh) {
  const [method, url] = (button?.dataset.call ?? form.dataset.call).split(" ");
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRF-Token": csrfToken },
      body: JSON.stringify(fields(form, button)),
    });
  } catch {
    return "The server could not be reached. Check what happened before you try again.";
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) return answer.detail ?? `The server answered ${response.status}.`;
  if (form.dataset.then === "reload") return location.reload();
  if (form.dataset.then === "show") {
    form.querySelector("output").textContent =
      `Shown only now.\nPassword: ${answer.password}\nAPI token: ${answer.token}`;
  }
  if (!button?.dataset.without) form.reset();
  await refresh();
}

function fields(form, button) {
  const filled = [...new FormData(form, button)].filter(
    ([name, value]) => value.trim() && name !== button?.dataset.without,
  );
  return Object.fromEntries(
    filled.map(([name, value]) => [name, FLAGS.includes(name) ? value === "true" : value]),
  );
}
