"""Login names for the user ids that Created By and Last Modified By hold."""

from permitwork.systems.openpages.api.client import BadReply, Client

_PAGE = 1000
_MOST_PAGES = 20  # More would hold a query up for too long under the rate limit.


async def read_logins(client: Client) -> dict[str, str]:
    """By id. Empty where the account may not list users, or where there are too many."""
    logins: dict[str, str] = {}
    for _ in range(_MOST_PAGES):
        try:
            page = await client.get(
                "scim/Users", "totalResults", {"startIndex": str(len(logins) + 1), "count": str(_PAGE)}
            )
        except BadReply as refusal:
            if refusal.status in (400, 403, 404):
                return {}
            raise
        users, total = page.get("Resources") or [], int(page["totalResults"])
        logins |= {str(user["id"]): user["userName"] for user in users}
        if len(logins) >= total:
            return logins
        if len(users) * _MOST_PAGES < total:
            break
    return {}
