"""The shipped cases on the `servers` fixture: containers, where Docker answers."""

import asyncio

from countersign_cli.client import Stack
from countersign_contracts.topology import ServiceName
from countersign_evals import case_files, gates, playing
from countersign_evals.report import build_report
from countersign_evals.retrieval import compare_rankings
from countersign_evals.shop import Stock, stock_shop
from tests.support.all_services import start_all
from tests.support.harness import OPERATOR, TOKENS


def evaluate(stack):
    cases, stock = case_files.read_cases(case_files.SHIPPED), Stock.read(None, None)
    lead = stock_shop(stack, stock, policy_is_indexed=True)
    plays = playing.play_all(cases, lead, stock.zone, None, None)
    search = compare_rankings(stack, cases)
    return build_report(plays, playing.read_books(lead, plays), search, len(cases), None)


async def test_the_keyless_evals_pass_every_gate_with_weaviate_as_the_index(weaviate, harness):
    running = await start_all(harness, **weaviate.settings)
    stack = Stack(
        *(str(running[name].public.base_url) for name in ("gateway", "approvals")),
        {name: str(service.internal.base_url) for name, service in running.items()},
        dict.fromkeys(ServiceName, TOKENS[OPERATOR]),
    )

    report = await asyncio.to_thread(evaluate, stack)

    assert list(gates.failed_gates(report, gates.FLOORS, gates.CEILINGS)) == []
