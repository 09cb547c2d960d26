from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import countersign_cli
from countersign_contracts.base import now
from countersign_contracts.conversation import (
    Customer,
    Intent,
    PastMessage,
    ReplyReady,
    Route,
    Speaker,
    Turn,
)
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.language import ENGLISH
from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import RETRIEVER
from countersign_refunds.policy.article import TITLE, policy_article
from countersign_refunds.policy.policy import parse_policy
from countersign_retriever.app import build
from countersign_retriever.settings import RetrieverSettings

DEMO = Path(countersign_cli.__file__).parent / "demo"
DELIVERY = {
    "id": "delivery",
    "title": "Delivery",
    "url": "https://shop.example/delivery",
    "body": "## Countries\n\nWe deliver to **France**, Norway and Japan.\n\n"
    "## Courier service\n\nCourier delivery costs €9 and arrives the same evening.",
}
LOGIN = {
    "id": "login",
    "title": "Signing in",
    "body": "## Lost password\n\nTo reset your password:\n\n"
    "1. Choose *Help me*.\n2. Open our email.",
}


def question(text, *, route=Route.QUESTION, past=(), age=timedelta(), language=ENGLISH, **mood):
    asked_at = now() - age
    turn = Turn(
        id=uuid4(),
        conversation_id=uuid4(),
        customer=Customer(email="kim@example.com"),
        text=text,
        asked_at=asked_at,
        expires_at=asked_at + timedelta(seconds=60),
        history=past,
        language=language,
    )
    return QuestionClassified.of(turn, Intent(route=route, confidence=0.9, **mood))


async def start(harness, *articles, **settings):
    retriever = await harness.start(RETRIEVER, RetrieverSettings, build, **settings)
    if articles:
        await send(retriever, *articles)
    return retriever


async def send(retriever, *articles, **options):
    body = {"articles": articles, **options}
    response = await retriever.internal.post("/articles/import", json=body)
    return response.raise_for_status().json()


async def search(retriever, text):
    response = await retriever.internal.post("/articles/search", json={"text": text})
    return response.raise_for_status().json()["articles"]


async def ask(harness, text, **details):
    event = question(text, **details)
    await harness.publish(event)
    return (await harness.event(ReplyReady, turn_id=event.turn.id)).reply


async def converse(harness, *messages, **details):
    """The replies, each of which is in the history of the next."""
    past, replies = [], []
    for text in messages:
        replies.append(reply := await ask(harness, text, past=past, **details))
        shown = reply.model_dump(include={"text", "outcome", "citations"})
        past += (
            PastMessage(role=Speaker.CUSTOMER, text=text),
            PastMessage(role=Speaker.AGENT, **shown),
        )
    return replies


async def publish_policy(harness, retriever, *articles):
    """The demo's. The import that follows returns once all is ready for questions."""
    body = policy_article(parse_policy((DEMO / "policy.toml").read_text("utf-8")))
    await harness.publish(PolicyPublished(title=TITLE, body=body, revision=1))
    await harness.settled()
    await send(retriever, *articles)


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
