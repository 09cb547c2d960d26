import json
import re
from functools import reduce
from pathlib import Path

from countersign_cli.event_docs import asyncapi_document, events_page


def test_the_events_page_is_current():
    page = (Path(__file__).parents[2] / "docs/events.md").read_text()

    assert page == events_page() + "\n", "run: countersign asyncapi --markdown > docs/events.md"


def test_every_reference_in_the_asyncapi_document_leads_somewhere():
    document = asyncapi_document()

    references = re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document))

    assert references
    assert all(reduce(dict.get, reference.split("/"), document) for reference in references)


def test_the_document_shows_that_only_approvals_sends_the_command_to_pay():
    operations = asyncapi_document()["operations"]

    assert {name: each["action"] for name, each in operations.items() if "execute" in name} == {
        "approvals.publishes.refund.execute": "send",
        "refunds.consumes.refund.execute": "receive",
        "approvals.publishes.action.execute": "send",
        "refunds.consumes.action.execute": "receive",
    }
