"""Items, stock and purchasing."""

from ...common import Row
from .builder import Builder
from .plant import SITES, STOREROOM

VENDORS = ("ATLAS", "BAYSTATE", "GRANITE", "ONEIL")
ORDERS_PER_SITE = 16


def add_stock(builder: Builder) -> list[Row]:
    """Returns the items, each with its `cost`."""
    items: list[Row] = []
    for part, cost in builder.words["parts"]:
        for size, factor in (("small", 1), ("medium", 1.5), ("large", 2.4)):
            number, description = str(5001 + len(items)), f"{part}, {size}"
            item = builder.add("ITEM", itemnum=number, description=description, orderunit="EACH", issueunit="EACH")
            items.append(item | {"cost": round(float(cost) * factor, 2)})
    for site in SITES:
        for index, item in enumerate(items):
            stock = {"itemnum": item["itemnum"], "location": STOREROOM, "siteid": site}
            shelf, balance = f"A-{index + 1}", builder.random.randint(2, 80) if index else 100
            vendor = builder.random.choice(VENDORS)
            builder.add("INVENTORY", **stock, binnum=shelf, minlevel=10, maxlevel=100, orderqty=20, vendor=vendor)
            builder.add("INVBALANCES", **stock, binnum=shelf, curbal=balance, physcnt=balance)
            builder.add("INVCOST", **stock, avgcost=item["cost"], stdcost=item["cost"], lastcost=item["cost"])
    return items


def add_purchasing(builder: Builder, items: list[Row]) -> None:
    for site in SITES:
        for number in range(ORDERS_PER_SITE):
            status = ("WAPPR", "APPR", "INPRG", "CLOSE")[number % 4]
            days_ago = builder.random.uniform(60, 700) if status == "CLOSE" else builder.random.uniform(2, 60)
            _add_order(builder, {"ponum": str(1001 + number), "siteid": site}, status, days_ago, items)


def _add_order(builder: Builder, key: Row, status: str, days_ago: float, items: list[Row]) -> None:
    lines = []
    for number, item in enumerate(builder.random.sample(items, 3), 1):
        quantity = builder.random.randint(1, 20)
        line = builder.add(
            "POLINE",
            **key,
            polinenum=number,
            itemnum=item["itemnum"],
            description=item["description"],
            storeloc=STOREROOM,
            orderqty=quantity,
            orderunit="EACH",
            unitcost=item["cost"],
            linecost=round(quantity * item["cost"], 2),
            receivedqty=quantity if status == "CLOSE" else 0,
            receiptscomplete=status == "CLOSE",
        )
        lines.append(line)
        for share, (percentage, account) in enumerate(((60, "6100-300-000"), (40, "6200-300-000")), 1):
            cost = round(line["linecost"] * percentage / 100, 2)
            shared = {"costlinenum": share, "percentage": percentage, "gldebitacct": account, "linecost": cost}
            builder.add("POCOST", **key, **shared, polineid=line["polineid"])
    builder.add(
        "PO",
        **key,
        description=f"Restock: {lines[0]['description'].lower()} and others",
        status=status,
        statusdate=builder.instant(days_ago - 1),
        historyflag=status == "CLOSE",
        vendor=builder.random.choice(VENDORS),
        purchaseagent=builder.person(),
        orderdate=builder.instant(days_ago),
        requireddate=builder.hour(days_ago - 21),
        totalcost=round(sum(line["linecost"] for line in lines), 2),
        receipts="COMPLETE" if status == "CLOSE" else "NONE",
        changedate=builder.instant(days_ago - 1),
    )
