"""A person's own page: their password, second factor and identity at the OIDC provider."""

from dataclasses import dataclass

import pyotp
import segno
from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.staff import identities, passwords, second_factor
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.unit_of_work import Store


@dataclass(frozen=True)
class FreshKey:
    """Kept nowhere until its form comes back with a code, so no other session can learn it."""

    secret: str
    uri: str

    @classmethod
    def made_for(cls, name: str) -> "FreshKey":
        secret = pyotp.random_base32()
        return cls(secret, pyotp.TOTP(secret).provisioning_uri(name, issuer_name="Countersign"))

    @property
    def qr_code(self) -> Markup:
        """Inline, because the content policy allows no `data:` image."""
        return Markup(segno.make(self.uri).svg_inline(omitsize=True, light="white"))


def account_page(
    pages: Pages, store: Store, requirement: Requirement, oidc_issuer: str | None
) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/account")
    async def account(viewer: Viewer) -> HTMLResponse:
        name = viewer.reviewer.name
        async with store.reading() as db:
            required = await requirement.is_on(db)
            codes_left = await second_factor.recovery_codes_left(db, name)
            linked = oidc_issuer and await identities.label_of(db, name, oidc_issuer)
        return pages.render(
            "staff/account",
            viewer,
            required=required,
            codes_left=codes_left,
            linked=linked,
            key=FreshKey.made_for(name),
            shortest=passwords.SHORTEST,
        )

    return router
