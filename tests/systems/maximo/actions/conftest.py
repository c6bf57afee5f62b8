from dataclasses import replace

import pytest

from permitwork.sandbox.maximo import Switches

_SITES = {"mas9": Switches, "7.6 flipped": lambda: replace(Switches.flipped(), dialect="7.6")}


@pytest.fixture(params=_SITES)
def any_maximo(request, maximo):
    """Each dialect, the older with every unverified behaviour the other way."""
    maximo.switches = _SITES[request.param]()
    return maximo


@pytest.fixture
def pick(maximo):
    """Work orders with a status, as rows of the sandbox's table."""

    def rows(status, count=1, site="BEDFORD"):
        found = maximo.sql(
            "select * from workorder where status = ? and siteid = ? and istask = 0 and haschildren = 0"
            " order by workorderid limit ?",
            (status, site, count),
        )
        assert len(found) == count
        return found

    return rows


@pytest.fixture
def status_of(maximo):
    return lambda row: maximo.sql("select status from workorder where workorderid = ?", (row["workorderid"],))[0][
        "status"
    ]
