"""Lists and runs BIRT reports. They get no parameters, which is how the few that update data are told to."""

from typing import TYPE_CHECKING

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.files.text import media_type_of
from permitwork.core.policy import Policy, forbidden
from permitwork.core.results import File
from permitwork.systems.maximo.actions.finding import criteria_for, selecting
from permitwork.systems.maximo.api.replies import unexpected
from permitwork.systems.maximo.query.where import as_params

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_MOST_RECORDS = 1000
_DESIGN = ".rptdesign"


def _allows(policy: Policy, name: str) -> bool:
    """A report reads whatever its design says, so under any limit on reading it must be named."""
    if policy.reports is not None:
        return bool({name.lower(), name.lower().removesuffix(_DESIGN)} & policy.reports)
    return policy.sites is None and policy.structures is None and not policy.hidden_fields


async def reports_of(maximo: "Maximo", structure: str) -> dict[str, str]:
    """Each one's description, by its name."""
    await maximo.shape(structure)
    listed = await maximo.client.get(f"os/{structure.lower()}", {"action": "listreports"})
    if not isinstance(listed, list):
        raise unexpected("a list of reports")
    return {one["reportname"]: one.get("description") for one in listed if _allows(maximo.policy, one["reportname"])}


async def run(maximo: "Maximo", structure: str, asked: str, where: str, form: str, limit: int) -> tuple[File, int]:
    """The report, and the number of records that it is about."""
    policy, wanted = maximo.policy, asked.lower().removesuffix(_DESIGN) + _DESIGN
    if policy.operations is not None and "action" not in policy.operations:
        raise forbidden("the operation action, which running a report is")
    if not _allows(policy, wanted):
        raise forbidden("a report unless its `reports` list names it", policy.reports)
    known = await reports_of(maximo, structure)
    name = next((name for name in known if name.lower() == wanted), None)
    if name is None:
        raise UnknownName("unknown_report", f"{structure} has no report", asked, known, "see maximo_list_reports")
    params, count = await _filter(maximo, structure, where)
    params |= {"action": "genreport", "reportname": name, "reportformat": form}
    file_name = f"{name.removesuffix(_DESIGN)}.{form}"
    media_type = media_type_of(file_name)
    content = await maximo.client.download(f"os/{structure.lower()}", params, media_type, limit)
    return File(file_name, media_type, content), count


async def _filter(maximo: "Maximo", structure: str, where: str) -> tuple[dict[str, str], int]:
    """A report cannot be narrowed afterwards, so where Maximo cannot apply the filter, it is given the ids."""
    selection = await selecting(maximo, structure, ())
    criteria = await criteria_for(maximo, selection, where)
    remote, unique_id = criteria.remote(), selection.shape.unique_id
    if remote.is_one_exact_clause:
        (clause,) = remote.clauses
        count, params = await maximo.reader.count(selection, clause, {}), as_params(clause)
    elif unique_id in selection.fields:
        ids = [str(record.values[unique_id]) for record in await maximo.reader.scan(criteria, remote, {})]
        count, params = len(ids), {"oslc.where": f"{unique_id} in [{','.join(ids)}]"}
    else:
        raise Failure("bad_filter", "Maximo cannot apply this filter itself", "use plain conditions joined by and")
    if not 0 < count <= _MOST_RECORDS:
        problem = f"{count:,} records match, and a report takes 1 to {_MOST_RECORDS:,}"
        raise Failure("too_many_records" if count else "record_not_found", problem, "change the filter")
    return params, count
