"""Facts about stock Maximo that its schemas do not state."""

# Set by Maximo in every object that has them.
READ_ONLY = frozenset(
    (
        *("changeby", "changedate", "createby", "createdate", "modifyby", "modifydate", "statusdate", "historyflag"),
        *("estlabhrs", "estlabcost", "estmatcost", "esttoolcost", "estservcost", "esttotalcost"),
        *("actlabhrs", "actlabcost", "actmatcost", "acttoolcost", "actservcost", "acttotalcost"),
        *("totalcost", "ytdcost", "totdowntime", "haschildren", "hasld"),
    )
)
_LAST_READING = ("lastreading", "lastreadingdate", "lastreadinginspctr", "lifetodate")
READ_ONLY_IN = {
    "ASSETMETER": _LAST_READING,
    "LOCATIONMETER": _LAST_READING,
    "WOACTIVITY": ("istask", "woclass", "calcpriority", "hasfollowupwork"),
    "POLINE": ("receivedqty", "rejectedqty"),
}

# Business rules change these along with the field that was written.
AFFECTS = {
    "assetnum": ("location", "glaccount", "failurecode"),
    "location": ("assetnum", "glaccount", "failurecode"),
    "schedstart": ("schedfinish", "estdur"),
    "schedfinish": ("schedstart", "estdur"),
    "estdur": ("schedfinish",),
    "targstartdate": ("targcompdate",),
}

# These rows have a generated key, but people know them by a number within their parent.
LINE_NUMBERS = {
    "WOACTIVITY": "taskid",
    "JOBTASK": "jptask",
    "POCOST": "costlinenum",
    "PRCOST": "costlinenum",
    "INVOICECOST": "costlinenum",
    **{f"{name.upper()}LINE": f"{name}linenum" for name in ("po", "pr", "rfq", "mr", "invoice", "invuse", "contract")},
}

# A child row has these from its parent, though they are not always the parent's key.
SCOPE_FIELDS = frozenset(("siteid", "orgid"))

# Long fields whose markup is their meaning, so they are never read as rich text.
CODE_FIELDS = frozenset((("AUTOSCRIPT", "source"), ("MAXPRESENTATION", "presentation")))

# Postings: a saved row is corrected by another, and never edited or deleted.
LEDGERS = frozenset(("LABTRANS", "MATUSETRANS", "TOOLTRANS", "MATRECTRANS", "SERVRECTRANS", "INVTRANS"))

# Maximo gives these their sign: an issue of 1 is stored as -1.
SIGNED_BY_MAXIMO = frozenset((("MATUSETRANS", "quantity"),))

_STOCK_STRUCTURES = {
    "WORKORDER": ("MXAPIWODETAIL", "MXAPIWO", "MXWODETAIL", "MXWO"),
    "LOCATIONS": ("MXAPILOCATIONS", "MXAPIOPERLOC", "MXOPERLOC"),
    "AUTOSCRIPT": ("MXAPIAUTOSCRIPT", "MXSCRIPT"),
    "MAXOBJECTCFG": ("DMMAXOBJECTCFG", "MXOBJECTCFG", "MXAPIOBJECTCFG"),
    "SIGOPTION": ("MXAPISIGOPTION", "DMSIGOPTION"),
    "MAXDOMAIN": ("DMMAXDOMAIN", "MXDOMAIN", "MXAPIDOMAIN"),
    "METERDATA": ("MXMETERDATA", "MXAPIMETERDATA"),
}

# Objects that hold another's rows under a name of their own.
VIEWS = {"workorder": ("woactivity", "wochange", "worelease"), "ticket": ("sr", "incident", "problem")}

CREDENTIAL_TYPES = frozenset(("CRYPTO", "CRYPTOX"))
_CREDENTIAL_ENDINGS = ("password", "passwordinput", "passwordcheck", "passwordold", "secret", "token", "apikey")
_CREDENTIAL_NAMES = frozenset(("encryptedvalue", "encryptvalue", "pwhintanswer", "certificate", "encodekey"))

# Whoever can write these can give themselves any right, or run code on the server.
PROTECTED_OBJECTS = frozenset(
    (
        *(
            "MAXUSER",
            "MAXGROUP",
            "GROUPUSER",
            "GRPREASSIGNAUTH",
            "MAXUSRDBAUTHINFO",
            "MAXUSERSTATUS",
            "PASSWORDHISTORY",
        ),
        *("APPLICATIONAUTH", "SITEAUTH", "LOCAUTH", "GLAUTH", "LABORAUTH", "SECURITYRESTRICT", "SIGOPTION"),
        *("APIKEYTOKEN", "MAXOAUTHCLIENT", "MAXTOKEN", "MAXPROP", "MAXPROPVALUE", "MAXPROPINSTANCE"),
        *("MAXENDPOINT", "MAXENDPOINTDTL", "MAXINTOBJECT", "MAXINTOBJDETAIL"),
        *("AUTOSCRIPT", "AUTOSCRIPTVARS", "SCRIPTLAUNCHPOINT", "LAUNCHPOINTVARS"),
    )
)


def usual_structures(object_name: str) -> tuple[str, ...]:
    return _STOCK_STRUCTURES.get(object_name) or (f"MXAPI{object_name}", f"MX{object_name}")


def holds_credential(name: str, sub_type: str) -> bool:
    return sub_type in CREDENTIAL_TYPES or name in _CREDENTIAL_NAMES or name.endswith(_CREDENTIAL_ENDINGS)
