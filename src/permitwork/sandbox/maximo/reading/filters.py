"""The query parameters that choose and order rows, as SQL. A child's parameters carry a prefix."""

import calendar
import re
from datetime import datetime, timedelta

from .. import errors
from ..call import Call
from ..dictionary.model import BIND, DATE_TYPES, BusinessObject, Structure
from ..storage.values import SERVER_ZONE, parse_instant, sql_literal, stored_instant
from .matching import contains
from .where import compile_where, persistent_attribute

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "D": 86400, "W": 604800}


def row_condition(call: Call, business_object: BusinessObject, prefix: str = "") -> str:
    clause = call.query.get(f"{prefix}where" if prefix else "oslc.where", "")
    conditions = [compile_where(call, business_object, clause, any_of=call.flag(f"{prefix}opmodeor"))]
    if internal := call.query.get(f"{prefix}domaininternalwhere"):
        conditions += [_internal_values(business_object, part) for part in internal.split(";")]
    if (span := call.query.get(f"{prefix}tlrange")) and (anchor := call.query.get(f"{prefix}tlattribute")):
        conditions.append(_timeline(business_object, span, anchor))
    return " and ".join(conditions)


def saved_query_condition(call: Call, structure: Structure) -> str:
    name = call.query.get("savedQuery")
    if not name:
        return "1"
    if name not in structure.queries:
        raise errors.refused(f"The query {name} was not found for object structure {structure.name}.")

    def argument(bind: re.Match[str]) -> str:
        if f"sqp:{bind[1]}" not in call.query:
            raise errors.refused(f"The query {name} needs a value for its parameter {bind[1]}.")
        return sql_literal(call.query[f"sqp:{bind[1]}"])

    return f"({BIND.sub(argument, call.for_user(structure.queries[name].clause))})"


def search_condition(call: Call, business_object: BusinessObject) -> str:
    terms = call.query.get("oslc.searchTerms")
    if not terms:
        return "1"
    if not re.fullmatch(r'".*"', terms, re.DOTALL):
        raise errors.not_parsed(terms)
    if not call.query.get("searchAttributes"):
        raise errors.refused("No searchable attributes are defined; name them in searchAttributes.")
    names = call.query["searchAttributes"].split(",")
    attributes = [persistent_attribute(business_object, name.strip()) for name in names]
    whole = terms.startswith('""') and terms.endswith('""')
    words = [terms[2:-2]] if whole else re.findall(r'[^\s,"]+', terms)
    matches = [contains(attribute, word, whole=whole) for attribute in attributes for word in words]
    return f"({' or '.join(matches) or 1})"


def signed_names(text: str) -> list[tuple[str, bool]]:
    """The names in a sort, each with whether it descends. The sign is mandatory."""
    names = []
    for item in text.split(",") if text else []:
        if not re.fullmatch(r"[+-][\w:.*]+", item):
            raise errors.not_parsed(text)
        names.append((item[1:], item[0] == "-"))
    return names


def sort_term(call: Call, column: str, descending: bool) -> str:
    nulls = "last" if call.switches.nulls_sort_last != descending else "first"
    return f'"{column}" {"desc" if descending else "asc"} nulls {nulls}'


def row_order(call: Call, business_object: BusinessObject, prefix: str = "") -> str:
    sort = signed_names(call.query.get(f"{prefix}orderBy" if prefix else "oslc.orderBy", ""))
    terms = [sort_term(call, persistent_attribute(business_object, name).name, down) for name, down in sort]
    tie_break = business_object.unique_id + (" desc" if call.switches.unsorted_newest_first else "")
    return ", ".join([*terms, tie_break])


def _internal_values(business_object: BusinessObject, clause: str) -> str:
    match = re.fullmatch(r"(\w+)(!?=)(.+)", clause)
    if not match:
        raise errors.not_parsed(clause)
    attribute = persistent_attribute(business_object, match[1])
    if not attribute.domain:
        raise errors.refused(f"The attribute {attribute.name} has no synonym domain.")
    internal = ", ".join(sql_literal(value) for value in match[3].split(","))
    synonyms = f"select value from synonymdomain where domainid = '{attribute.domain}' and maxvalue in ({internal})"
    return f'"{attribute.name}" {"in" if match[2] == "=" else "not in"} ({synonyms})'


def _timeline(business_object: BusinessObject, span: str, anchor: str) -> str:
    name, _, start = anchor.partition("=")
    attribute = persistent_attribute(business_object, name)
    match = re.fullmatch(r"(\+-|[+-])(\d{1,6})([DWMYhms])", span)
    if not match or attribute.maxtype not in DATE_TYPES:
        raise errors.not_parsed(span)
    sign, amount, unit = match[1], int(match[2]), match[3]
    try:
        middle = parse_instant(start) if start else datetime.now(SERVER_ZONE)
        low = stored_instant(_shifted(middle, -amount if "-" in sign else 0, unit))
        high = stored_instant(_shifted(middle, amount if "+" in sign else 0, unit))
    except (ValueError, OverflowError) as error:
        raise errors.not_parsed(f"{span} {anchor}") from error
    return f"\"{attribute.name}\" between '{low}' and '{high}'"


def _shifted(moment: datetime, amount: int, unit: str) -> datetime:
    if unit in UNIT_SECONDS:
        return moment + timedelta(seconds=amount * UNIT_SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + amount * (12 if unit == "Y" else 1), 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, calendar.monthrange(year, month + 1)[1]))
