"""Who is at the browser, and what they may see and decide. Each way of signing in implements `Access`."""

import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from permitwork.core.plans.lifecycle import plan_not_found
from permitwork.store.rows import Plan


@dataclass(frozen=True)
class Viewer:
    name: str  # As the audit trail will record it.
    session: str = field(repr=False)  # A secret of this sign-in, which its forms are tied to.
    only_caller: str | None = None  # Limits them to this caller's plans.
    only_audit_of: str | None = None
    sees: Callable[[Plan], bool] = lambda plan: True
    barred_from: Callable[[Plan], str | None] = lambda plan: None  # Why they may not decide a plan that they can see.
    roles: frozenset[str] = frozenset()  # Policy may demand one of an approver.

    def check_sees(self, plan: Plan) -> None:
        if self.only_caller not in (None, plan.caller) or not self.sees(plan):
            raise plan_not_found(plan.id)

    @property
    def form_token(self) -> str:
        return hmac.new(self.session.encode(), b"form", "sha256").hexdigest()


class Access(Protocol):
    @property
    def routes(self) -> Sequence[BaseRoute]:
        """Those that sign a person in, and so are open to anyone."""

    async def viewer(self, request: Request) -> Viewer | None: ...

    async def ask_to_sign_in(self, request: Request) -> Response: ...

    async def sign_out(self, viewer: Viewer) -> None: ...
