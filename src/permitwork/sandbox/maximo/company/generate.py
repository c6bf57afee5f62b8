"""Fills an empty database with the company."""

import sqlite3

from ..dictionary.stock import stock_dictionary
from ..storage.tables import index_statements, table_statements
from .activity import add_activity
from .builder import Builder
from .catalogue import add_catalogue
from .configuration import add_screens, add_utilities
from .plant import add_plant
from .supply import add_purchasing, add_stock
from .work import WorkHistory, add_service_requests

# Where each series of autonumbers stands: beyond every generated number.
LAST_NUMBERS = {"asset.assetnum": 90000, "sr.ticketid": 5000, "pm.pmnum": 5000, "po.ponum": 5000}


def generate(connection: sqlite3.Connection, work_orders: int, utilities: bool) -> None:
    dictionary = stock_dictionary()
    with connection:
        connection.execute("begin")
        for statement in table_statements(dictionary):
            connection.execute(statement)
        builder = Builder(connection, dictionary)
        add_catalogue(builder)
        builder.add_fixed_rows()
        add_screens(builder)
        if utilities:
            add_utilities(builder)
        items = add_stock(builder)
        plant = add_plant(builder, items, assets=max(200, work_orders // 34))
        add_service_requests(builder, plant)
        add_purchasing(builder, items)
        WorkHistory(builder, plant, items).add(work_orders)
        add_activity(builder)
        builder.flush()
        for table in ("maxobject", "maxattribute"):
            connection.execute(f"insert into {table}cfg select * from {table}")
        for statement in index_statements(dictionary):
            connection.execute(statement)
        last_numbers = LAST_NUMBERS | {
            "workorder.wonum": 10_000 + work_orders,
            "wplabor.wplaborid": 10_000 + work_orders,
            "rowstamp": 200_000 + builder.rows_added,
        }
        connection.executemany("insert into sandbox_autonumber values (?, ?)", last_numbers.items())
