"""The dictionary as it stands in one database: the stock one, with what administrators have added."""

import sqlite3

from ...common import Row, fetch_rows
from ..dictionary.model import Attribute, Dictionary
from ..dictionary.stock import stock_dictionary


def live_dictionary(connection: sqlite3.Connection) -> Dictionary:
    dictionary = stock_dictionary()
    for row in fetch_rows(connection, "select * from maxattribute where userdefined = 1"):
        dictionary = dictionary.with_attribute(row["objectname"], attribute_of(row))
    return dictionary


def attribute_of(row: Row) -> Attribute:
    return Attribute(
        row["attributename"].lower(),
        row["maxtype"],
        row["length"],
        row["title"],
        row["remarks"],
        row["scale"],
        required=bool(row["required"]),
        persistent=bool(row["persistent"]),
        default=row["defaultvalue"],
        domain=row["domainid"],
    )
