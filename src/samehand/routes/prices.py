"""What tokens cost: the lab's own figure, else the list price. Unknown is None, never zero."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from samehand.routes import model_names
from samehand.routes.config import Price
from samehand.routes.readings import Tokens
from samehand.routes.targets import Target

_MILLION = 1_000_000
_CACHE_WRITE = 1.25  # times the input price, for Anthropic's five-minute cache


@dataclass(frozen=True)
class OwnPrice:
    price: Price
    source = "configured"

    def cost(self, tokens: Tokens) -> float | None:
        if tokens.input is None or tokens.output is None:
            return 0.0 if self.most(1, 1) == 0 else None
        price = self.price
        cached = price.input if price.cached_input is None else price.cached_input
        fresh = tokens.input - tokens.cache_read + (_CACHE_WRITE - 1) * tokens.cache_write
        total = fresh * price.input + tokens.cache_read * cached + tokens.output * price.output
        return total / _MILLION

    def most(self, sent: int, written: int) -> float:
        dearest = max(self.price.input * _CACHE_WRITE, self.price.cached_input or 0)
        return (sent * dearest + written * self.price.output) / _MILLION


@dataclass(frozen=True)
class ListPrice:
    model: Any
    provider: Any
    source = "list"

    def cost(self, tokens: Tokens) -> float | None:
        if tokens.input is None or tokens.output is None:
            return None
        return float(self.model.calc_price(_usage(tokens), self.provider).total_price)

    def most(self, sent: int, written: int) -> float:
        """At the dearest rate that can apply while the call is out: some change by the hour."""
        prices = self.model.prices
        timed = prices if isinstance(prices, list) else []
        hourly = [rate.prices for rate in timed if hasattr(rate.constraint, "start_time")]
        extremes = Tokens(sent, written), Tokens(sent, written, cache_write=sent)
        return max(
            *(self.cost(tokens) or 0 for tokens in extremes),
            *(float(rate.calc_price(_usage(extremes[0]))["total_price"]) for rate in hourly),
        )


Tariff = OwnPrice | ListPrice


def tariff_of(target: Target) -> Tariff | None:
    route = target.route
    if target.config.price:
        return OwnPrice(target.config.price)
    if route.self_hosted:
        # Ollama forwards its -cloud models to a paid service.
        is_free = route.is_free and not target.slug.endswith("cloud")
        return OwnPrice(Price(input=0, output=0)) if is_free else None
    if route.kind == "openrouter":
        return _listed("openrouter", target.slug)
    vendor = model_names.vendor_of(target.endpoint.model)
    if not route.url or vendor is None or vendor.price_list is None:
        return None
    return _listed(vendor.price_list, model_names.dashed(target.endpoint.model))


@functools.cache
def _listed(provider: str, model: str) -> ListPrice | None:
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(
            Usage(input_tokens=1000, output_tokens=1000), model, provider_id=provider
        )
    except LookupError:
        return None
    # The list matches by prefix, and would give a new version an older one's price.
    is_same = _version(found.model.id) == _version(model)
    is_priced = found.total_price > 0 or model.endswith(":free")
    return ListPrice(found.model, found.provider) if is_same and is_priced else None


def _version(model: str) -> list[str]:
    undated = re.sub(r"-(\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{2,4}|\d{3,4})\b", "", model)
    return [number for number in re.findall(r"\d+", undated) if number != "0"]


def _usage(tokens: Tokens) -> Any:
    from genai_prices import Usage

    return Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
