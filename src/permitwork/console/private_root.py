"""Keeps a sign-in's cookie from the other programs on loopback.

Browsers send a cookie to every port of a host, but only under the cookie's path. So there a person's pages lie under
a root that nobody else can guess, such as `/~3f9c…/plans/ID`, and so does their cookie. The root alone opens nothing.
The browser remembers it in local storage, which is kept for each port, and `live.js` leads plain links there.
"""

import hmac
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Receive, Scope, Send

if TYPE_CHECKING:
    from permitwork.store.database import Store

_DIGITS = 32
_ROOT = re.compile(rf"/~[0-9a-f]{{{_DIGITS}}}")


async def private_root(store: "Store", person: str) -> str:
    """The same all day, so that cookies do not pile up, and no longer, so that one seen on a screen goes out of use."""
    key = await store.write(lambda tx: tx.shared_keys.get_or_make("console roots"))
    whose = f"{person} {datetime.now(UTC).date()}"
    return f"/~{hmac.new(key.encode(), whose.encode(), 'sha256').hexdigest()[:_DIGITS]}"


def without_private_root(root: str) -> str:
    return _ROOT.sub("", root)


class PrivateRoots:
    """Serves the same pages under any such root."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        mounted_at = scope.get("root_path", "")
        if root := _ROOT.match(scope.get("path", "").removeprefix(mounted_at)):
            scope = {**scope, "root_path": mounted_at + root[0]}
        await self._app(scope, receive, send)
