"""The five ways to sign in. The sandbox also plays the token services that stand beside a real OpenPages."""

import base64
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import parse_qsl

from ...common import Reply
from ..call import Call, Json
from ..company.generate import USER
from ..errors import OpenPagesError

PASSWORD = "sandbox"
API_KEY = "sandbox"
CLIENT_ID = "sandbox"
CLIENT_SECRET = "sandbox"

IAM_PATH = "/identity/token"
MCSP_PATH = "/api/2.0/services/sandbox/apikeys/token"
CP4D_PATH = "/icp4d-api/v1/authorize"
OAUTH_PATH = "/oauth2/endpoint/OPOauthProvider/token"


def is_signed_in(call: Call) -> bool:
    switches = call.switches
    if switches.zen_instance_id and call.header("zen-service-instance-id") != switches.zen_instance_id:
        return False
    scheme, _, token = call.header("authorization").partition(" ")
    if scheme == "Bearer":
        statement = "select 1 from token where token = :token and usable <= :now and :now < expires"
        return bool(call.store.sql(statement, {"token": token, "now": time.time()}))
    return switches.basic_sign_in and _has_basic(call, USER, PASSWORD)


def _iam(call: Call) -> Reply:
    form = _form(call)
    if form.get("grant_type") != "urn:ibm:params:oauth:grant-type:apikey" or form.get("apikey") != API_KEY:
        return Reply({"errorCode": "BXNIM0415E", "errorMessage": "Provided API key could not be found."}, 400)
    return Reply(_grant(call, call.switches.new_token_delay_seconds))


def _mcsp(call: Call) -> Reply:
    if _json(call).get("apikey") != API_KEY:
        return Reply({"message": "The API key is not valid."}, 401)
    return Reply({"token": _issue(call)})


def _cp4d(call: Call) -> Reply:
    body = _json(call)
    if (body.get("username"), body.get("password")) != (USER, PASSWORD):
        return Reply({"message": "The user name or password is not valid."}, 401)
    return Reply({"token": _issue(call)})


def _oauth(call: Call) -> Reply:
    form = _form(call)
    in_body = (form.get("client_id"), form.get("client_secret")) == (CLIENT_ID, CLIENT_SECRET)
    if not (_has_basic(call, CLIENT_ID, CLIENT_SECRET) or (in_body and call.switches.oauth_secret_in_body)):
        return Reply({"error": "invalid_client"}, 401)
    if form.get("grant_type") != "client_credentials":
        return Reply({"error": "unsupported_grant_type"}, 400)
    return Reply(_grant(call))


TOKEN_SERVICES: dict[str, Callable[[Call], Reply]] = {
    IAM_PATH: _iam,
    MCSP_PATH: _mcsp,
    CP4D_PATH: _cp4d,
    OAUTH_PATH: _oauth,
}


def _has_basic(call: Call, name: str, secret: str) -> bool:
    return call.header("authorization") == f"Basic {base64.b64encode(f'{name}:{secret}'.encode()).decode()}"


def _form(call: Call) -> dict[str, str]:
    if not call.header("content-type").startswith("application/x-www-form-urlencoded"):
        return {}
    return dict(parse_qsl(call.request.body.decode("latin-1")))


def _json(call: Call) -> Json:
    with suppress(OpenPagesError):
        return call.body()
    return {}


def _grant(call: Call, delay: float = 0) -> Json:
    return {"access_token": _issue(call, delay), "token_type": "Bearer", "expires_in": int(call.switches.token_seconds)}


def _issue(call: Call, delay: float = 0) -> str:
    now = time.time()
    expires = now + call.switches.token_seconds
    token = secrets.token_urlsafe(24)
    if call.switches.tokens_are_jwts:
        token = ".".join(
            [_segment({"alg": "HS256", "typ": "JWT"}), _segment({"sub": USER, "exp": int(expires)}), token]
        )
    call.store.sql("delete from token where expires <= ?", [now])
    call.store.sql("insert into token values (?, ?, ?)", [token, now + delay, expires])
    return token


def _segment(claims: Json) -> str:
    return base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
