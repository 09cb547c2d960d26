from datetime import timedelta
from uuid import uuid4

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    Customer,
    Intent,
    PastMessage,
    QuestionClassified,
    ReplyReady,
    Route,
    Speaker,
    Turn,
)
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.app import build
from countersign_retriever.settings import RetrieverSettings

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


def question(text, *, route=Route.QUESTION, earlier=(), age=timedelta()):
    asked_at = now() - age
    turn = Turn(
        id=uuid4(),
        conversation_id=uuid4(),
        customer=Customer(email="kim@example.com"),
        text=text,
        asked_at=asked_at,
        expires_at=asked_at + timedelta(seconds=60),
        history=history(*earlier),
    )
    return QuestionClassified.of(turn, Intent(route=route, confidence=0.9))


def history(*said):
    return tuple(
        message
        for text in said
        for message in (
            PastMessage(role=Speaker.CUSTOMER, text=text),
            PastMessage(role=Speaker.AGENT, text="The agent's reply."),
        )
    )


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


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
