"""Stock on hand."""

from ...common import Row
from .. import errors
from ..storage.store import Store


def adjust_balance(store: Store, issue: Row) -> None:
    """Add an issue's quantity, which is negative, to its storeroom's balance."""
    item, storeroom = issue["itemnum"], issue["storeloc"]
    stock = store.find("INVBALANCES", {"itemnum": item, "location": storeroom, "siteid": issue["siteid"]})
    if stock is None or stock["curbal"] + issue["quantity"] < 0:
        raise errors.refused(f"Storeroom {storeroom} does not hold {abs(issue['quantity']):g} of {item}.", "quantity")
    store.update("INVBALANCES", stock, {"curbal": stock["curbal"] + issue["quantity"]})
