import asyncio
from uuid import UUID

import pytest

from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.dispatch import MessageReceived
from tests.support import eventually
from tests.support.shop import as_customer, start_gateway


class Chat:
    """A customer at the gateway, and the services behind it, both played by the test."""

    def __init__(self, harness, gateway):
        self.harness, self.gateway = harness, gateway

    def send(self, text, conversation=None, headers=None, through=None):
        body = {"message": text, "conversation_id": conversation and str(conversation)}
        client = (through or self.gateway).public
        return asyncio.create_task(
            client.post("/v1/chat", json=body, headers=as_customer() | (headers or {}))
        )

    async def dispatched(self):
        return [event.turn for event in await self.harness.events(MessageReceived)]

    async def turn(self, text):
        async def found():
            return next((turn for turn in await self.dispatched() if turn.text == text), None)

        return await eventually(found)

    async def answer(self, text, reply=None):
        turn = await self.turn(text)
        reply = reply or Reply(outcome=Outcome.SMALLTALK, text=f"Re: {text}")
        await self.harness.publish(turn.answered(reply))
        return turn

    async def exchange(self, text, conversation=None, reply=None):
        """One whole turn. Returns the conversation's id."""
        response = self.send(text, conversation)
        await self.answer(text, reply)
        return UUID((await response).json()["conversation_id"])

    async def transcript(self, conversation, field="text"):
        response = await self.gateway.public.get(
            f"/v1/conversations/{conversation}", headers=as_customer()
        )
        return [message[field] for message in response.json()["messages"]]


@pytest.fixture
def open_chat(harness):
    async def start(**settings):
        return Chat(harness, await start_gateway(harness, **settings))

    return start


@pytest.fixture
async def chat(open_chat):
    return await open_chat()
