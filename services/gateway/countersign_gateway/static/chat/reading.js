// Past conversations and articles, which open over the chat.

import { button, element, text } from "./dom.js";
import { when } from "./format.js";
import { _ } from "./language.js";
import { closingFirst, listOr, show } from "./sheet.js";

export function showHistory(api, open) {
  return show(_("Past conversations"), async () => {
    const { items } = await api.get("/v1/conversations");
    const rows = items.map(({ id, opening, updated_at }) => {
      const label = [text("b.as-written", opening), text("span.muted", when(updated_at))];
      return element("li", {}, button("button.row", closingFirst(() => open(id)), ...label));
    });
    return listOr(_("There are none yet."), rows);
  });
}

export function showArticle(api, citation) {
  return show(citation.title, async () => {
    const { sections } = await api.get(`/v1/articles/${encodeURIComponent(citation.article_id)}`);
    return sections.map(({ headings, text: body }) => {
      const heading = headings.at(-1);
      const cited = heading && (citation.section === heading || citation.section.endsWith(` ${heading}`));
      return element(
        cited ? "section.passage.cited" : "section.passage",
        {},
        heading && heading !== citation.title && text("h3.as-written", heading),
        text("p.as-written", body),
      );
    });
  });
}
