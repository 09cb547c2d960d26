export const byId = (id) => document.getElementById(id);

export function scrollToEnd() {
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

/** Strings become text nodes, so nothing that anyone wrote is ever read as markup. */
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

export const text = (selector, content) => element(selector, { textContent: content });

export const button = (selector, onclick, ...children) =>
  element(selector, { type: "button", onclick }, ...children);

export const labelled = (label, control) => element("label.field", {}, text("span", label), control);

export const badge = (label, tone) => text(tone ? `span.badge.${tone}` : "span.badge", label);

/** Resolves once this page is in the tab at the front, and not in a frame that is hidden. */
export async function whenOnScreen() {
  await whenTabShows();
  await new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document.body);
  });
}

export async function whenTabShows() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
