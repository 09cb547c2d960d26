"""A stack with a key, and a stand-in model that takes two seconds for each call."""

from concurrent.futures import ThreadPoolExecutor

from countersign_benchmarks.shop import CLEAR_QUESTION, BenchShop
from countersign_benchmarks.timing import milliseconds, percentiles
from countersign_cli.stack.scratch import scratch_stack
from tests.support.claude_stand_in import ClaudeStandIn, Says

SECONDS, CONVERSATIONS = 2, 200
OUTPUTS = [
    {"answerable": True, "text": "Our help center covers that.", "passages": [1], "confidence": 1},
    {"unsupported_claims": [], "faithfulness": 1},
    {"route": "question", "act": "request", "confidence": 1, "topic": "other"}
    | {"urgency": "normal", "sentiment": "neutral"},
]


def respond(asked):
    return Says(next(output for output in OUTPUTS if set(output) == asked.fields), delay=SECONDS)


def ask(customer):
    return milliseconds(customer.ask, CLEAR_QUESTION)


def run():
    with ClaudeStandIn(respond) as claude:
        settings = {name.upper(): value for name, value in claude.settings.items()}
        with scratch_stack(settings, rate_limited=True) as scratch:
            shop = BenchShop(scratch.stack)
            with ThreadPoolExecutor(CONVERSATIONS) as pool:
                list(pool.map(ask, shop.new_customers(20)))
                claude.asked.clear()
                times = list(pool.map(ask, shop.new_customers(CONVERSATIONS)))
    model_ms = 1000 * SECONDS * len(claude.asked) / CONVERSATIONS
    yield f"{CONVERSATIONS} questions at once", percentiles(times) | {"model_ms": model_ms}
