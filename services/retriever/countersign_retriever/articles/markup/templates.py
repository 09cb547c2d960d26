"""Takes out the syntax of docs-site generators: Liquid, Jinja, Hugo, MDX and their kin.

Nothing is run. What a tag wraps is kept, unless the site would show it only to some or to none.
"""

import re
from html import escape

from countersign_retriever.articles.markup.visible import is_question

GAP = "…"
"""Stands for a value that only the site's generator knows."""

CODE = r"""(?P<code> \\.
    | ^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n (?s:.*?) (?:^[ \t>]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`{1,3})[^`\n]+(?P=ticks)
    | <(?P<pre>pre|code)\b[^<>]*> (?s:.{0,20000}?) </(?P=pre)> )"""
"""Where template syntax is only being shown."""
_COMMENTS = (
    ("<!--", "-->"),
    (r"\{\{?-?\s*/\*", r"\*/\s*-?\}\}?"),  # MDX and Hugo
    (r"\{\#-?\s", r"\#\}"),  # Jinja
    (r"\{\{!", r"\}\}"),  # Handlebars
    (r"\{::comment\}", r"\{:/(?:comment)?\}"),  # kramdown
    (r"(?<!\S)%%", "%%"),  # Obsidian
)
_UNREAD = (
    *(rf"{opening}(?s:.*?){closing}" for opening, closing in _COMMENTS),
    r"^\[(?://|comment)\]:.*",
    r"[ ]\{\#[\w-]+\}$",  # a heading's anchor
    r"^\[\[?(?:TOC|toc)\]\]?$",
    r"""^import[ ](?:(?:\w+,?[ ])?(?:\{[\w\s,]*\}[ ]|\*[ ]as[ ]\w+[ ])?from[ ])?['"].*""",
    r"^export[ ](?:const|default|function|let)\b.*(?:\n.+)*",
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TAGS = (
    r"\{%-?\s*raw\s*-?%\} (?P<raw>(?s:.*?)) \{%-?\s*endraw\s*-?%\}",
    r"\{%-?\s* (?P<liquid>/?[\w\#-]+) (?P<arguments>(?s:.{0,2000}?)) %\}",
    r"\{\{[<%]\s* (?P<hugo>/?\s*[\w./-]+) (?P<parameters>(?s:.{0,2000}?)) [>%]\}\}",
    r"""(?P<variable> \{\{-?\s*(?:(?:site|page|vars?|config|\$frontmatter)\.|\.[A-Z])[^{}]*\}\}
        | \{\{[^{}|]*\|[^{}]*\}\} | \{(?:props|front[mM]atter)\.[\w.]+\} )""",
    rf"""<(?P<jsx>/?[A-Za-z][\w.]*)
        (?P<props>(?:\s(?:[^<>{{}}"']|"[^"]*"|'[^']*'|{_BRACES})*)?/?)>""",
    r"""^[ ]*(?::{3,}|(?:!!!|\?\?\?\+?)(?=[ ][a-z])|===(?=[ ]"))[ ]?(?P<box>[\w-]*)
        (?P<caption>.*)""",
)
_SYNTAX = re.compile("|".join((CODE, *_UNREAD, *_TAGS)), re.M | re.X)

_WITHHOLDING = {
    *("comment", "capture", "hidden", "hide", "internal", "private", "draft"),
    *("if", "unless", "case", "for"),
}
_VALUES = {"param", "ref", "relref", "link", "post_url"}
_LOOKED_UP = {"param", "include", "if", "unless", "case", "for", "ifversion"}
_TITLE = re.compile(r"""(?:^|\b(?:title|label|summary|header|question)=\{?)\s*(["'])(.+?)\1""")
_FOLDING = re.compile("accordion|details|expand|collaps|faq|toggle", re.I)
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_HIDING_PROPS = re.compile(
    r"""\shidden(?![\w-]|=\{false)|(?:display|visibility):\s*['"](?:none|hidden)|line-through"""
)
_ALSO_HTML = {"del", "details", "script", "strike", "style", "summary", "table"}


def without_templates(source: str) -> str:
    """Markdown or HTML, with nothing but HTML left of its tags."""
    kept: list[str] = []
    withholding: list[str] = []
    closed = {name.lower() for name in re.findall(r"(?:</|[<%]-?\s*(?:/\s*|end))([\w.]+)", source)}
    position = 0
    for found in _SYNTAX.finditer(source):
        name = (found["liquid"] or found["hugo"] or "").lower().replace("ifversion", "if")
        if not withholding:
            kept += source[position : found.start()], _replacement(found, closed)
        if name in _WITHHOLDING and name in closed:
            withholding.append(name)
        elif [re.sub(r"^(end|/\s*)", "", name)] == withholding[-1:]:
            withholding.pop()
        position = found.end()
    return "".join(kept) + source[position:] * (not withholding)


def has_gaps(source: str) -> bool:
    """Whether a value, a condition or another file would have to be looked up."""
    return any(
        found["variable"] or (found["liquid"] or found["hugo"]) in _LOOKED_UP
        for found in _SYNTAX.finditer(source)
    )


def _replacement(found: re.Match[str], closed: set[str]) -> str:
    if found["code"]:
        return found[0]
    if found["raw"]:
        return found["raw"]
    if found["variable"] or found["hugo"] in _VALUES or found["liquid"] in _VALUES:
        return GAP
    if found["jsx"]:
        return _element(found, closed)
    if found["box"] is not None:
        caption = re.sub(r"\{.*\}", "", found["caption"]).strip(' "[]')
        return f"\n{_title(found['box'], caption)}\n"
    name, arguments = found["liquid"] or found["hugo"], found["arguments"] or found["parameters"]
    if name and name not in _WITHHOLDING and not name.startswith("include"):
        title = _TITLE.search(arguments or "")
        return _title(name, title[2]) if title else ""
    return ""


def _element(found: re.Match[str], closed: set[str]) -> str:
    """A JSX component becomes a plain element. A placeholder such as `<Your name>` is none."""
    name, props = found["jsx"].lstrip("/"), found["props"]
    is_component = name[0].isupper() and not name.isupper() and name.lower() not in _ALSO_HTML
    if not (name.lower() in closed or "=" in props or props.endswith("/")):
        return found[0]
    if not is_component and not re.search(r"=\{|\bclassName=", props):
        return found[0]
    # Unlike most elements, a `<font>` lasts until it is closed, even in another paragraph.
    tag = "font" if is_component else name
    if props.endswith("/"):
        return "" if is_component else f"<{tag}>"
    if found["jsx"].startswith("/"):
        return _apart(found, f"</{tag}>")
    hidden = _HIDING_PROPS.search(re.sub(f"={_QUOTED}", "", props)) or name.lower() in _WITHHOLDING
    kept = "".join(re.findall(rf"\s(?:href|style|class|className)={_QUOTED}", props))
    opening = f"<{tag}{' hidden' * bool(hidden)}{kept.replace('className', 'class')} class={name}>"
    title = _TITLE.search(props) if is_component else None
    return _apart(found, opening) + (_title(name, title[2]) if title else "")


def _apart(found: re.Match[str], tag: str) -> str:
    """Markdown would take what follows a tag on a line of its own for HTML too."""
    line_start = found.string.rfind("\n", 0, found.start()) + 1
    indent = found.string[line_start : found.start()]
    alone = not indent.strip() and found.string[found.end() : found.end() + 1] in "\n"
    return f"\n{indent}{tag}\n" if alone else tag


def _title(kind: str, title: str) -> str:
    if not title:
        return ""
    tag = "h6" if _FOLDING.search(kind) or is_question(title) else "p"
    return f"<{tag}>{escape(title)}</{tag}>\n\n"
