import re
from base64 import b64decode
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from countersign_refunds.signatures import Verifier
from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.settings import DatabaseSettings, ServiceSettings

_SHOPIFY_SHOP = re.compile(
    r"(?:https?://)?(?:admin\.shopify\.com/store/([\w-]+)|([\w-]+)(?:\.myshopify\.com)?)(?:/.*)?",
    re.ASCII,
)
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class RefundsSettings(ServiceSettings, DatabaseSettings, ClaudeSettings):
    verify_keys: str
    """The public halves of approvals' signing keys, in base64, separated by commas."""
    shop_token: SecretStr | None = Field(None, min_length=32)
    """Lets the shop's backend push orders."""
    index_policy_article: bool = True
    """Whether the policy answers the questions that the shop's own articles do not."""
    shop_webhook_url: HttpUrl | None = None
    shop_webhook_secret: SecretStr | None = None
    """`whsec_` and at least 24 random bytes in base64."""
    shop_callback_url: HttpUrl | None = None
    """Where a connected shop is to send its webhooks. Without it, polling alone finds changes."""
    shop_poll_seconds: float = Field(60, gt=0)
    shop_timeout_seconds: float = Field(30, gt=0)
    shop_doubt_seconds: float = Field(90, ge=0)
    """How long a lost answer is looked for in the shop before a person is asked."""
    shopify_shop: str | None = None
    shopify_client_id: str | None = None
    shopify_client_secret: SecretStr | None = None
    shopify_api_base: HttpUrl | None = None
    """Of a stand-in on this machine."""
    woocommerce_url: HttpUrl | None = None
    woocommerce_key: SecretStr | None = None
    woocommerce_secret: SecretStr | None = None
    woocommerce_key_in_url: bool = False
    """For a host that drops the Authorization header."""
    stripe_api_key: SecretStr | None = None
    """Without it, the shop sends each payout itself."""
    stripe_api_base: HttpUrl = HttpUrl("https://api.stripe.com")
    stripe_webhook_secret: SecretStr | None = None
    stripe_timeout_seconds: float = Field(20, gt=0)
    stripe_reconcile_seconds: float = Field(900, gt=0)
    stripe_pending_hours: float = Field(24, ge=0)
    """How long a refund may stay pending at Stripe before a ticket opens."""
    first_retry_seconds: float = Field(1, gt=0)
    """The pause after a failed call to Stripe or the shop. It doubles each time."""

    @field_validator("verify_keys")
    @classmethod
    def _are_keys(cls, keys: str) -> str:
        Verifier(keys)
        return keys

    @field_validator("shop_webhook_secret")
    @classmethod
    def _is_a_signing_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None:
            encoded = secret.get_secret_value().removeprefix("whsec_")
            try:
                key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
            except ValueError:
                key = b""
            if len(key) < 24:
                raise ValueError("should be whsec_ and the output of `openssl rand -base64 32`")
        return secret

    @field_validator("shopify_shop")
    @classmethod
    def _as_its_domain(cls, shop: str | None) -> str | None:
        if shop is None:
            return None
        if not (found := _SHOPIFY_SHOP.fullmatch(shop.strip().lower())):
            raise ValueError("should be like example.myshopify.com, and not the shop's own domain")
        return f"{found[1] or found[2]}.myshopify.com"

    @model_validator(mode="after")
    def _can_reach_shopify(self) -> Self:
        given = [self.shopify_shop, self.shopify_client_id, self.shopify_client_secret]
        if any(given) and not all(given):
            raise ValueError(
                "COUNTERSIGN_SHOPIFY_SHOP, _CLIENT_ID and _CLIENT_SECRET are all needed"
            )
        if self.shopify_api_base and self.shopify_api_base.host not in _LOOPBACK:
            raise ValueError("COUNTERSIGN_SHOPIFY_API_BASE must be on this machine")
        if self.demo and self.shopify_shop and not self.shopify_api_base:
            raise ValueError("anyone can approve in the demo, so it takes no live shop")
        return self

    @model_validator(mode="after")
    def _can_reach_woocommerce(self) -> Self:
        url = self.woocommerce_url
        if not url and not self.woocommerce_key and not self.woocommerce_secret:
            return self
        if not (url and self.woocommerce_key and self.woocommerce_secret):
            raise ValueError("COUNTERSIGN_WOOCOMMERCE_URL, _KEY and _SECRET are all needed")
        if url.host in _LOOPBACK:
            return self
        if url.scheme != "https":
            raise ValueError("COUNTERSIGN_WOOCOMMERCE_URL must be https://, as it carries the key")
        if self.demo:
            raise ValueError("anyone can approve in the demo, so a live shop needs `up --empty`")
        return self

    @model_validator(mode="after")
    def _have_their_partners(self) -> Self:
        if self.shopify_shop and self.woocommerce_url:
            raise ValueError("Shopify and WooCommerce are both set, and only one shop may be")
        if self.shop_webhook_url and not self.shop_webhook_secret:
            raise ValueError("COUNTERSIGN_SHOP_WEBHOOK_URL needs COUNTERSIGN_SHOP_WEBHOOK_SECRET")
        if self.stripe_webhook_secret and not self.stripe_api_key:
            raise ValueError("COUNTERSIGN_STRIPE_WEBHOOK_SECRET needs COUNTERSIGN_STRIPE_API_KEY")
        if self.demo and self.stripe_api_key and "_live_" in self.stripe_api_key.get_secret_value():
            raise ValueError("anyone can approve in the demo, so it takes no live Stripe key")
        return self
