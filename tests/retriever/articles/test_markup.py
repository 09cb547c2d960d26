import pytest

from countersign_retriever.articles.markup.sections import split_sections
from countersign_retriever.articles.readers.html import to_markdown


def texts(markdown):
    return [section.text for section in split_sections(markdown)]


def outline(markdown):
    return {(section.headings or ("",))[-1]: section.text for section in split_sections(markdown)}


@pytest.mark.parametrize(
    "unseen",
    [
        "<del>Shut.</del>",
        "<S>Shut.</S> <strike>Shut.</strike>",
        '<span style="text-decoration: line-through">Shut.</span>',
        "<span hidden>Shut <b>now</b>.</span>",
        "<div hidden>\n\n## Staff\n\n<div>Shut.</div>\n\n- Shut.\n\n</div>",
        "<p style='color: red; DISPLAY : none'>Shut.</p>",
        "<p style='opacity:0'>Shut.</p><p class='a sr-only'>Shut.</p>",
        "<style>/* a */ p::before, .a { color: red } .staff { display: none }</style>\n"
        "<p class=staff>Shut.</p>",
        "<del>Shut.\n\nShut.</del>",
        "<span hidden>Shut.\n\nShut.</span> <Note hidden>Shut.\n\nShut.</Note>",
        "<template>Shut.</template>",
        "<!-- Shut.\n\nShut. -->",
        "{% comment %}\nShut.\n\n{% if a %}Shut.{% endif %} Shut.\n{% endcomment %}",
        "{% if visitor.staff %}Shut.{% else %}Shut.{% endif %}",
        "{{< comment >}}Shut.{{< /comment >}} {{/* Shut. */}} {# Shut. #} %% Shut. %%",
        "{/* Shut.\n\nShut. */}",
        "<div style={{display: 'none'}}>\nShut.\n\nShut.\n</div>",
        '<span className="d-none">Shut.</span> <Note hidden>Shut.</Note>',
        "<Note hidden>\nShut.\n\nShut.\n</Note>",
        "Shut.\n{: .hidden}",
        "[//]: # (Shut.)",
        "export const note = {\n  text: 'Shut.',\n};",
    ],
)
def test_what_a_visitor_would_not_read_is_left_out(unseen):
    assert texts(f"Open.\n\n{unseen}\n\nDaily.") == ["Open.\n\nDaily."]


@pytest.mark.parametrize(
    "wrapped",
    [
        '{% hint style="info" %}\nBring **oars**.\n{% endhint %}',
        "{{% notice tip %}}\nBring **oars**.\n{{% /notice %}}",
        '{{< alert\n  color="red" >}}Bring **oars**.{{< /alert >}}',
        "import {\n  Tip,\n} from './tip';\n\n<Tip kind={{a: 1}}>Bring **oars**.</Tip>",
        "<Steps>\n  <Step>\n    Bring **oars**.\n  </Step>\n</Steps>\n<Feedback />",
        ":::tip\nBring **oars**.\n:::",
        "!!! note\n\n    Bring **oars**.",
        "Bring [oars]({{ site.baseurl }}/oars).",
        'Bring [oars]({{< ref "oars.md" >}}).',
    ],
)
def test_a_template_tag_goes_and_what_it_wraps_stays(wrapped):
    assert texts(wrapped) == ["Bring oars."]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("Type `{% if a %}` or `<del>`.", "Type {% if a %} or <del>."),
        ("```\nimport a from 'a';\n<Tip />\n```", "import a from 'a';\n<Tip />"),
        ("{% raw %}Type {{ site.a }}.{% endraw %}", "Type {{ site.a }}."),
        ("Hi {{first_name}}, says <Your Name>.", "Hi {{first_name}}, says <Your Name>."),
        ("import duty is due from\n'day one'.", "import duty is due from 'day one'."),
        ("<p style='opacity: 0.8; line-height: 0'>Faint.</p>", "Faint."),
        ("Fill in <title>, {# of oars} and <s>.", "Fill in <title>, {# of oars} and <s>."),
        ('<Card about="no hidden fees">Free.</Card>', "Free."),
        ("Set <mode>FAST</mode> in <a-file>.", "Set <mode>FAST</mode> in <a-file>."),
        ("Call {{ site.phone }} now.", "Call … now."),
    ],
)
def test_what_only_looks_like_a_tag_stays(markdown, text):
    assert texts(markdown) == [text]


def test_a_tag_that_an_exported_article_shows_stays():
    assert texts(to_markdown("", "<p>Type {% if a %} first.")) == ["Type {% if a %} first."]


HTML_FAQS = [
    "<p><b>{0}</b></p><p>{1}</p>",
    "<p><strong>{0}</strong><br>{1}</p>",
    "<dl><dt>{0}<dd>{1}</dl>",
    "<details><summary><b>{0}</b></summary>{1}</details>",
    "<button>{0}</button><div style='display: none'>{1}</div>",
    "<style>.panel {{display: none}}</style><button>{0}</button><div class=panel>{1}</div>",
    "<div class=faq><div class=faq-question>{0}</div><div class=hidden>{1}</div></div>",
    "<h3><button aria-controls=p{2}>{0}</button></h3><hr><div id=p{2} hidden>{1}</div>",
]
MARKDOWN_FAQS = [
    "**{0}**\n{1}\n",
    "**{0}** {1}\n\n",
    "1. __{0}__\n   {1}\n",
    "<details>\n\n<summary>{0}</summary>\n\n{1}\n\n</details>\n\n",
    '<Accordion title="{0}">\n    {1}\n</Accordion>\n',
    '{{{{< details "{0}" >}}}}\n{1}\n{{{{< /details >}}}}\n',
    "<Item>\n<AccordionTrigger>{0}</AccordionTrigger>\n<Panel>{1}</Panel>\n</Item>\n",
    '??? question "{0}"\n    {1}\n\n',
]
ANSWERS = {"Can dogs come?": "On a lead.", "Is there a café?": "By the lock.", "Why?": "For tea."}


def faq(shape):
    return "".join(shape.format(*pair, number) for number, pair in enumerate(ANSWERS.items()))


@pytest.mark.parametrize("shape", HTML_FAQS + MARKDOWN_FAQS)
def test_each_question_of_a_markdown_faq_begins_a_section(shape):
    assert outline(faq(shape)) == ANSWERS


@pytest.mark.parametrize("shape", HTML_FAQS)
def test_each_question_of_an_html_faq_begins_a_section(shape):
    assert outline(to_markdown("", faq(shape))) == ANSWERS


def test_bold_topics_are_headings_but_steps_warnings_and_emphasis_are_not():
    body = (
        "**Hire**\n\n**Step 1**\n\nPress\n**Ready?** twice.\n\n**Warning**\n\n**No dogs.**\n\n"
        "**Mooring**\nFree.\n\n**Why not?**"
    )

    assert outline(body) == {
        "Hire": "Step 1\n\nPress Ready? twice.\n\nWarning\n\nNo dogs.",
        "Mooring": "Free.\n\nWhy not?",
    }


def test_a_note_hidden_under_a_plain_heading_is_no_folded_answer():
    assert texts("<h2>Any offers?</h2><p hidden>Staff code 12.</p><p>None.</p>") == ["None."]


@pytest.mark.parametrize(
    "deep",
    [
        "".join(f"{'  ' * depth}- level{depth}\n" for depth in range(80)),
        "> " * 500 + "level79",
        "<div>" * 500 + "level79" + "</div>" * 500,
    ],
    ids=["list", "quotation", "html"],
)
def test_deep_nesting_loses_nothing(deep):
    found = outline(f"{deep}\n\n## After\n\nStill here.")

    assert "level79" in found[""]
    assert found["After"] == "Still here."


def test_huge_merged_cells_are_read_once_each():
    table = "<table>" + ("<tr>" + "<td rowspan=50 colspan=50>Oar" * 20) * 20 + "</table>"

    for markdown in (table, to_markdown("", table)):
        assert "".join(texts(markdown)).count("Oar") == 400


def test_a_no_break_space_does_not_undo_a_heading():
    assert outline("##\xa0Oars\n\nTwo each.") == {"Oars": "Two each."}


def test_a_bold_q_takes_the_rest_of_its_line():
    assert outline("**Q:** Can dogs come?\n**A:** Yes.") == {"Q: Can dogs come?": "A: Yes."}
