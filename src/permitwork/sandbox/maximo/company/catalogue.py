"""The dictionary as rows of Maximo's own dictionary tables."""

from ...common import Row
from ..dictionary.model import Attribute, BusinessObject, Domain, Structure
from ..storage.store import DOMAIN_TABLES
from .builder import Builder


def add_catalogue(builder: Builder) -> None:
    for business_object in builder.dictionary.objects.values():
        _add_object(builder, business_object)
    for structure in builder.dictionary.structures.values():
        _add_structure(builder, structure)
    for domain in builder.dictionary.domains.values():
        _add_domain(builder, domain)


def attribute_row(owner: BusinessObject, attribute: Attribute, number: int) -> Row:
    same_object, same_attribute = attribute.same_as or (None, None)
    return {
        "objectname": owner.name,
        "attributename": attribute.name.upper(),
        "attributeno": number,
        "title": attribute.title,
        "remarks": attribute.remarks,
        "maxtype": attribute.maxtype,
        "length": attribute.length,
        "scale": attribute.scale,
        "required": attribute.required,
        "persistent": attribute.persistent,
        "domainid": attribute.domain,
        "defaultvalue": attribute.default,
        "primarykeycolseq": owner.key.index(attribute.name) + 1 if attribute.name in owner.key else None,
        "sameasobject": same_object,
        "sameasattribute": same_attribute and same_attribute.upper(),
        "searchtype": attribute.search_type,
    }


def _add_object(builder: Builder, each: BusinessObject) -> None:
    level = "SITE" if "siteid" in each.key else "ORG" if "orgid" in each.key else "SYSTEM"
    builder.add(
        "MAXOBJECT",
        objectname=each.name,
        description=each.description,
        entityname=each.name,
        extendsobject=each.extends,
        isview=bool(each.extends),
        siteorgtype=level,
    )
    if not each.extends:
        builder.add("MAXTABLECFG", tablename=each.name, uniquecolumnname=each.unique_id.upper())
    for number, attribute in enumerate(each.attributes.values(), 1):
        builder.add("MAXATTRIBUTE", **attribute_row(each, attribute, number))
    # A view has no relationships of its own: it inherits those of the object that it extends.
    for relation in [] if each.extends else each.relations.values():
        builder.add(
            "MAXRELATIONSHIP",
            name=relation.name,
            parent=each.name,
            child=relation.child,
            whereclause=relation.clause,
            cardinality="SINGLE" if relation.single else "MULTIPLE",
            remarks=f"From {each.name} to {relation.child}.",
        )


def _add_structure(builder: Builder, structure: Structure) -> None:
    builder.add(
        "MAXINTOBJECT",
        intobjectname=structure.name,
        description=structure.description,
        usewith=structure.use_with,
        authapp=structure.auth_app,
        queryonly=structure.query_only,
    )
    numbers: dict[str, int] = {}
    for number, node in enumerate(structure.root.walk(), 1):
        numbers[node.path] = number
        builder.add(
            "MAXINTOBJDETAIL",
            intobjectname=structure.name,
            objectname=node.object_name,
            objectid=number,
            parentobjid=numbers.get(node.path.rpartition("/")[0]),
            relation=node.relation or None,
            hierarchypath=node.path,
        )


def _add_domain(builder: Builder, domain: Domain) -> None:
    builder.add(
        "MAXDOMAIN",
        domainid=domain.name,
        description=domain.description,
        domaintype=domain.kind,
        maxtype={"SYNONYM": "UPPER", "ALN": "ALN", "NUMERIC": "INTEGER"}[domain.kind],
        length=max(len(each.value) for each in domain.values),
    )
    for each in domain.values:
        row: Row = {"value": each.value, "description": each.description, "siteid": each.siteid}
        if domain.kind == "SYNONYM":
            row |= {"maxvalue": each.maxvalue, "defaults": each.value == each.maxvalue or bool(each.siteid)}
        builder.add(DOMAIN_TABLES[domain.kind], domainid=domain.name, valueid=f"{domain.name}|{each.value}", **row)
