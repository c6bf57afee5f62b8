"""Signing in, and the tokens that it gives."""

import base64
import json
import secrets

from ...common import Row
from ..call import Call, operation
from ..messages import Answer

PASSWORD = "sandbox"


def user_of(call: Call, token: str) -> str | None:
    known = call.store.row("Token", token=token)
    if known is None or _has_expired(call, known):
        return None
    if known["traded"] and not call.switches.traded_token_still_works:
        return None
    return str(known["user"])


@operation("OMGAUTH/login")
def login(call: Call) -> Row:
    user = call.body.text("email_or_username").upper()
    password = call.body.text("password")
    accepted = password == PASSWORD if password else _trade(call, user)
    if not accepted or call.store.row("Role", user=user) is None:
        raise Answer(401, {"err_msg": "That user and password were not accepted."})
    issued = int(call.now.timestamp())
    expires = issued + call.switches.token_seconds
    parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": user, "iat": issued, "exp": expires})
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    token = ".".join([*encoded, secrets.token_urlsafe(32)])
    call.store.insert("Token", token=token, user=user, expires=expires)
    return {"token": token}


def _trade(call: Call, user: str) -> bool:
    """A token buys a new one, once."""
    known = call.store.row("Token", token=call.token, user=user, traded=0)
    if known is None or (_has_expired(call, known) and not call.switches.expired_token_renews):
        return False
    call.store.update("Token", known, traded=1)
    return True


def _has_expired(call: Call, token: Row) -> bool:
    return bool(token["expires"] <= call.now.timestamp())
