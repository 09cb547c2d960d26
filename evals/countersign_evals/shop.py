"""A throwaway stack, stocked with the help center and the policy that are being measured."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

import click

from countersign_cli import demo
from countersign_cli.client import Stack
from countersign_cli.demo.catalog import PRODUCTS, Product
from countersign_cli.stack.scratch import scratch_stack
from countersign_contracts.topology import APPROVALS, REFUNDS, RETRIEVER
from countersign_refunds.policy.article import TITLE
from countersign_refunds.policy.policy import parse_policy
from countersign_retriever.articles.article import POLICY_ARTICLE, Article, ImportRequest
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.articles.readers.files import read_articles
from countersign_runtime.text.files import decode

_DEMO, _TAMPERED = Path(demo.__file__).parent, Path(__file__).with_name("tampered")

# Only settings that shape a reply are passed on. The rest could reach a shop's Stripe account,
# its webhooks or its help desk with made-up refunds.
_PASSED_ON = tuple(
    f"COUNTERSIGN_{name}"
    for name in (
        *("MIN_", "SURE_", "P1_BELOW", "ASK_CLAUDE", "INJECTION", "VIP_TO_PERSON", "PHONE_REGION"),
        *("CLASSIFIER_EXAMPLES", "CLASSIFIER_MODEL", "ANSWER_MODEL", "JUDGE_MODEL", "MODEL_"),
        *("FALLBACK_MODEL", "EMBEDDING_", "CACHE_DIR", "CONDA_CHANNEL", "INDEX_POLICY_ARTICLE"),
        "SECOND_OPINION",
    )
)


@dataclass(frozen=True)
class Stock:
    articles: list[Article]
    products: list[Product]
    policy: str
    zone: ZoneInfo

    @classmethod
    def read(cls, articles: Path | None, policy: Path | None) -> Self:
        policy = policy or _DEMO / "policy.toml"
        try:
            folders = [articles] if articles else [_DEMO / "articles", _TAMPERED]
            found = [article for path in folders for article in read_articles(path).articles]
            toml = decode(policy.read_bytes())
            products = [] if articles else PRODUCTS
            return cls(found, products, toml, ZoneInfo(str(parse_policy(toml).time_zone)))
        except Unreadable as error:
            raise click.ClickException(str(error)) from None
        except ValueError as error:
            raise click.ClickException(f"{policy}: {error}") from None


@dataclass(frozen=True)
class Reviewer:
    """The approvals API, as a person with a token sees it."""

    stack: Stack
    token: str

    def call(self, method: str, path: str, **request: Any) -> Any:
        return self.stack.call_as_reviewer(self.token, method, path, **request)

    def every(self, path: str) -> Iterator[dict[str, Any]]:
        page = self.call("GET", path)
        yield from page["items"]
        while page["next"]:
            page = self.call("GET", path, params={"cursor": page["next"]})
            yield from page["items"]


def environment(inherited: Mapping[str, str], *, keyless: bool) -> dict[str, str]:
    withheld = ("COUNTERSIGN_", "OTEL_", *(["ANTHROPIC_"] if keyless else []))
    return {
        name: value
        for name, value in inherited.items()
        if name.upper().startswith(_PASSED_ON) or not name.upper().startswith(withheld)
    }


@contextmanager
def open_shop(stock: Stock, *, keyless: bool, **settings: str) -> Iterator[Reviewer]:
    given = environment(os.environ, keyless=keyless) | settings
    with scratch_stack(given | {"COUNTERSIGN_JAEGER": "false"}) as scratch:
        indexed = given.get("COUNTERSIGN_INDEX_POLICY_ARTICLE", "true").lower() == "true"
        yield stock_shop(scratch.stack, stock, policy_is_indexed=indexed)


def stock_shop(stack: Stack, stock: Stock, *, policy_is_indexed: bool) -> Reviewer:
    stack.call(REFUNDS, "PUT", "/policy", json={"toml": stock.policy})
    if stock.products:
        stack.call(REFUNDS, "POST", "/products", content="\n".join(map(json.dumps, stock.products)))
    request = ImportRequest(articles=stock.articles).model_dump()
    stack.call(RETRIEVER, "POST", "/articles/import", json=request, timeout=None)

    def policy_is_searchable() -> bool:
        found = stack.call(RETRIEVER, "POST", "/articles/search", json={"text": TITLE})
        return POLICY_ARTICLE in found["articles"]

    if policy_is_indexed:
        wait_until(policy_is_searchable, 30)
    lead = stack.call(APPROVALS, "POST", "/reviewers", json={"name": "evals", "role": "lead"})
    return Reviewer(stack, lead["token"])


def wait_until(holds: Callable[[], object], seconds: float) -> None:
    """Or gives up quietly: the caller judges what it then finds."""
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.2)
