"""Web addresses of systems, as people type them into settings."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import AfterValidator


def web_address(example: str, default_path: str = "") -> AfterValidator:
    """Gives an address one spelling, since stored work and credentials are bound to it."""

    def tidy(text: str) -> str:
        parts = urlsplit(text.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(f"should look like {example}")
        if parts.username or parts.query or parts.fragment:
            raise ValueError(f"should hold no credentials or query, only {example}")
        return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/') or default_path}"

    return AfterValidator(tidy)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
