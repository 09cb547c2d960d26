"""What a call cost."""

from collections.abc import Mapping

import genai_prices
from anthropic.types import Usage as ReportedUsage

from countersign_contracts.conversation import Usage
from countersign_runtime.models.claude.settings import Price

# As shares of the input price, for a price that comes from the settings.
CACHE_READ, CACHE_WRITE = 0.1, 1.25


def usage_of(reported: ReportedUsage, model: str, own_prices: Mapping[str, Price]) -> Usage:
    read = reported.cache_read_input_tokens or 0
    written = reported.cache_creation_input_tokens or 0
    # Anthropic's count leaves out cached tokens; genai-prices', like ours, includes them.
    total = reported.input_tokens + read + written
    cost: float | None
    if price := own_prices.get(model):
        weighted = reported.input_tokens + CACHE_READ * read + CACHE_WRITE * written
        cost = (weighted * price.input + reported.output_tokens * price.output) / 1e6
    else:
        counts = genai_prices.Usage(
            input_tokens=total,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=reported.output_tokens,
        )
        try:
            cost = float(
                genai_prices.calc_price(counts, model, provider_id="anthropic").total_price
            )
        except LookupError:
            cost = None
    return Usage(
        input_tokens=total, cached_tokens=read, output_tokens=reported.output_tokens, cost_usd=cost
    )
