from pydantic import Field, SecretStr

from countersign_gateway.channels.registry import ChannelSettings
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.identity.settings import IdentitySettings
from countersign_runtime.settings import DatabaseSettings


class GatewaySettings(ChannelSettings, ConversationSettings, IdentitySettings, DatabaseSettings):
    port: int = 8000
    refunds_url: str
    refunds_token: SecretStr
    phone_region: str = Field("US", pattern="^[A-Z]{2}$")
