"""What an action or a script answers, with whatever policy keeps from agents taken out."""

from collections.abc import Iterator
from typing import Any

from permitwork.core.errors import printable
from permitwork.core.plans.steps import Reply, Verdict
from permitwork.core.policy import Policy
from permitwork.core.records.text import shortened
from permitwork.core.results import compact_json
from permitwork.systems.maximo.metadata.stock import holds_credential

_IN_THE_REPORT = 300
_KEPT = 10_000


def answered(document: Any, policy: Policy, verdict: Verdict = Verdict.ACCEPTED) -> Reply:
    if document in (None, "", {}):
        return Reply(verdict=verdict)
    text = document if isinstance(document, str) else compact_json(shown_of(document, policy))
    message = f"not verified; Maximo answered {printable(shortened(text, _IN_THE_REPORT))}"
    return Reply(verdict=verdict, message=message, output=shortened(text, _KEPT))


def shown_of(document: Any, policy: Policy) -> Any:
    """We cannot tell which object a key belongs to, so a field that is hidden in any is hidden here."""
    if isinstance(document, list):
        return [shown_of(item, policy) for item in document]
    if not isinstance(document, dict):
        return document
    if not policy.allows_site(document.get("siteid")):
        return "(outside the allowed sites)"
    hidden = field_names(policy.hidden_fields)
    return {key: shown_of(item, policy) for key, item in document.items() if _may_show(key.lower(), hidden)}


def _may_show(key: str, hidden: set[str]) -> bool:
    is_hidden = key in hidden or key.rpartition("_")[0] in hidden
    is_plumbing = key in ("href", "localref", "_rowstamp") or key.endswith("_collectionref")
    return not (is_hidden or is_plumbing or holds_credential(key, ""))


def field_names(listed: frozenset[str]) -> set[str]:
    return {name.rpartition(".")[2] for name in listed}


def entries(document: Any) -> Iterator[tuple[str, Any]]:
    """Every key, in lower case, with its value, at any depth."""
    if isinstance(document, dict):
        yield from ((key.lower(), item) for key, item in document.items())
        document = list(document.values())
    for item in document if isinstance(document, list) else ():
        yield from entries(item)
