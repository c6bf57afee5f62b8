"""The workflows running on an object, and the actions that each offers."""

from typing import NamedTuple

from permitwork.core.errors import Failure
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import Client, path_of
from permitwork.systems.openpages.schema.catalogue import Catalogue

_FIRST_ASK = 2000


class Transition(NamedTuple):
    name: str
    label: str
    target: str  # The label of the stage that it leads to.
    ends: bool


class Running(NamedTuple):
    id: str  # Each action gives the workflow a new one.
    workflow: str
    stage: str
    assignees: list[str]
    actions: list[Transition]


def label_of(part: Json) -> str:
    return str(part.get("label") or part["name"])


class Workflows:
    def __init__(self, client: Client, catalogue: Catalogue, most_rows: int) -> None:
        self._client = client
        self._catalogue = catalogue
        self._most_rows = most_rows

    async def on(self, type_name: str, object_id: str) -> list[Running]:
        """An object's own `workflow_activity_ids` can point at other objects' workflows, so they are never used."""
        definitions = await self._catalogue.workflows(type_name)
        everything = await self._instances() if definitions else []
        ids = dict.fromkeys(str(one["id"]) for one in everything if str(one["grc_object"]["id"]) == object_id)
        return [
            _running(await self._client.get(path_of("workflows", "instances", one), "workflow"), definitions)
            for one in ids
        ]

    async def _instances(self) -> list[Json]:
        """The search ignores object filters and its offset skips rows, so all are read in one page."""
        limit = _FIRST_ASK
        for _ in range(2):
            page = await self._client.get("workflows/instances/search", "paging", {"limit": str(limit)})
            found: list[Json] = page.get("activity_instances") or []
            total = int(page["paging"]["total_count"])
            if len(found) >= total:
                return found
            limit = min(total + _FIRST_ASK, self._most_rows)
        problem = f"OpenPages lists only {len(found):,} of its {total:,} running workflows"
        raise Failure("too_many_rows", problem, "work on this workflow in OpenPages itself")


def _running(instance: Json, definitions: list[Json]) -> Running:
    """Where the instance does not name its workflow, the stage has to tell."""
    workflow = instance["workflow"]
    stage = workflow["activity"]
    names, actions = [], {}
    for definition in (one for one in definitions if workflow.get("name", one["name"]) == one["name"]):
        activities = {activity["name"]: activity for activity in definition.get("activities") or ()}
        own = activities.get(stage["name"])
        if own and ("name" in workflow or label_of(own) == label_of(stage)):
            names.append(label_of(definition))
            for one in own.get("transitions") or ():
                target = activities.get(one["target"], {"name": one["target"]})
                actions[one["name"]] = Transition(
                    one["name"], label_of(one), label_of(target), target.get("type") == "end"
                )
    assignees = [str(one) for one in instance.get("assignees") or ()]
    return Running(str(instance["id"]), " or ".join(names), label_of(stage), assignees, list(actions.values()))
