"""Who is calling."""

from typing import Annotated

from fastapi import Depends, Request

from countersign_approvals import reviewers
from countersign_approvals.reviewers import Reviewer
from countersign_approvals.work import Store
from countersign_runtime.internal import Bearer
from countersign_runtime.problems import unauthorized


class Access:
    def __init__(self, store: Store, *, demo_mode: bool) -> None:
        self._store, self._demo_mode = store, demo_mode

    async def reviewer(self, bearer: Bearer) -> Reviewer:
        if bearer is None:
            raise unauthorized("Send a reviewer token as `Authorization: Bearer <token>`.")
        async with self._store.reading() as db:
            found = await reviewers.with_token(db, bearer.credentials, demo_mode=self._demo_mode)
        if found is None:
            raise unauthorized("That is not a current reviewer token.")
        return found


async def _signed_in(request: Request, bearer: Bearer) -> Reviewer:
    access: Access = request.app.state.access
    return await access.reviewer(bearer)


SignedIn = Annotated[Reviewer, Depends(_signed_in)]
