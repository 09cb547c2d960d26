// Choosing photos, and showing those that were sent.

import { byId, element, labelled, text } from "./dom.js";
import { _ } from "./language.js";
import { explain } from "./messages.js";

const { accept, dataset } = byId("photo-chooser");
const MOST_MB = dataset.mostBytes / 2 ** 20;
const SHOWN_PIXELS = 640;

export const isTooLarge = (file) => file.size > Number(dataset.mostBytes);

export function whyNotTaken(file, error) {
  if (isTooLarge(file)) return _("{file} is over {size} MB. Choose a smaller photo.", { file: file.name, size: MOST_MB });
  const why = [409, 422].includes(error.status) ? error.message : explain(error);
  return `${_("{file} was not sent.", { file: file.name })} ${why}`;
}

/** A photo that the conversation already has will do for a claim that needs one. */
export function photoField(hasOne) {
  const input = element("input", { type: "file", accept, multiple: true });
  const label = labelled("", input);
  const hint = text("p.hint", _("JPEG, PNG, WebP or HEIC, up to {size} MB each. Only you and our team see them.", { size: MOST_MB }));
  const node = element("div", {}, label, hint);
  return {
    node,
    focus: () => input.focus(),
    files: () => (node.hidden ? [] : [...input.files]),
    ask(need) {
      node.hidden = need === "no";
      input.required = need === "required" && !hasOne;
      label.firstChild.textContent = input.required ? _("Photos (at least one)") : _("Photos (optional)");
    },
  };
}

/** On a canvas, because an image's address could not carry the token. */
export function photoOf(api, path) {
  const canvas = element("canvas.photo", { role: "img", ariaLabel: _("Your photo") });
  const draw = async () => {
    const blob = await (await api.request(path)).blob();
    const image = await createImageBitmap(blob, { resizeHeight: SHOWN_PIXELS, resizeQuality: "high" });
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").drawImage(image, 0, 0);
  };
  draw().catch(() => canvas.replaceWith(text("p.bubble", _("A photo, which can't be shown just now."))));
  return canvas;
}
