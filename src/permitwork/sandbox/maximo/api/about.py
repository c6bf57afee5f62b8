"""Who the caller is, and what the server runs."""

from ...common import Reply
from ..call import Call
from ..configuring import admin_mode
from ..storage.values import SERVER_ZONE, USER_SITE

VERSIONS = {
    "mas9": "IBM Maximo Application Suite Manage 9.1.0 (sandbox)",
    "7.6": "IBM Maximo Asset Management 7.6.1.3 (sandbox)",
}


def whoami(call: Call) -> Reply:
    user = call.store.user
    person = call.store.find("PERSON", {"personid": user}) or {}
    site = call.store.find("SITE", {"siteid": USER_SITE}) or {}
    return Reply(
        {
            "userName": user,
            "loginUserName": user,
            "loginID": user.lower(),
            "personid": user,
            "personId": user,
            "displayName": person.get("displayname"),
            "displayname": person.get("displayname"),
            "firstname": person.get("firstname"),
            "lastname": person.get("lastname"),
            "email": person.get("primaryemail"),
            "defaultSite": USER_SITE,
            "defaultSiteDescription": site.get("description"),
            "insertSite": USER_SITE,
            "defaultOrg": site.get("orgid"),
            "insertOrg": site.get("orgid"),
            "defaultStoreroom": "",
            "baseCurrency": "USD",
            "baseLang": "EN",
            "langcode": "EN",
            "timezone": SERVER_ZONE.key,
            "systimezone": SERVER_ZONE.key,
            "adminmode": admin_mode.state(call.store),
            "ismanage": call.switches.dialect == "mas9",
        }
    )


def system_info(call: Call) -> Reply:
    return Reply(
        {
            "appServer": "Permitwork sandbox",
            "appVersion": {"member": [{"versionKey": VERSIONS[call.switches.dialect]}]},
            "database": {"dbProductName": "SQLite", "dbVersion": call.store.scalar("select sqlite_version()")},
            "os": {"osName": "Linux", "osVersion": "sandbox"},
        }
    )
