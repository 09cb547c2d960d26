// The chat's language. The page brings the catalogs, so changing it takes no request.

import { byId } from "./dom.js";

const chat = byId("chat");
const TEXTS = JSON.parse(byId("texts").textContent);

/** The shop page's or the browser's, which a new conversation starts in. */
export const FIRST_LANGUAGE = chat.lang;

export const language = () => chat.lang;

export function _(english, gaps = {}) {
  const texts = TEXTS[language()] ?? {};
  const words = Object.hasOwn(texts, english) ? texts[english] : english;
  return words.replace(/\{(\w+)\}/g, (gap, name) => gaps[name] ?? gap);
}

/** Marks a text in a table. `_` translates it where it is used. */
export const N_ = (english) => english;

/** Rewords what the template wrote. Whatever a script drew is for it to draw again. */
export function speak(code) {
  chat.lang = code;
  for (const node of chat.querySelectorAll("[data-text]")) node.textContent = _(node.dataset.text, node.dataset);
  for (const attribute of ["aria-label", "title", "placeholder"]) {
    for (const node of chat.querySelectorAll(`[data-${attribute}]`)) {
      node.setAttribute(attribute, _(node.getAttribute(`data-${attribute}`)));
    }
  }
}
