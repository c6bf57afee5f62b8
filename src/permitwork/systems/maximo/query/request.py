"""A query as an agent states it. A working set keeps this, to read on or to change every row."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from permitwork.core.tools.arguments import Arguments, FilterText, Scalar

_FILTER_HELP = (
    "e.g. status in ('APPR','WSCH') and (wopriority <= 2 or lead is null) and description like '%pump%' and "
    "reportdate >= today-3M and asset.priority = 1. Also not, between, contains. "
    "status_maxvalue is the internal status, whatever a site calls it"
)


def _unwrapped(key: str) -> BeforeValidator:
    """Takes `{"fields": [...]}` for the list inside it."""

    def unwrap(value: Any) -> Any:
        is_wrapped = isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and [*value[0]] == [key]
        return value[0][key] if is_wrapped else value

    return BeforeValidator(unwrap)


Select = Annotated[list[str], _unwrapped("fields")]
OrderBy = Annotated[list[str], _unwrapped("rules")]


class ChildOptions(Arguments):
    relationship: str
    where: FilterText | None = None
    order_by: OrderBy = Field(default_factory=list)
    limit: int = Field(10, ge=0)
    offset: int = Field(0, ge=0)


class Query(Arguments):
    os_name: str = Field(description="e.g. MXAPIWODETAIL, MXAPIASSET, MXAPISR")
    where: FilterText | None = Field(None, description=_FILTER_HELP)
    select: Select = Field(
        default_factory=list, description="Fields, related (asset.description) or children (worklog{description})"
    )
    raw_select: str | None = None
    order_by: OrderBy = Field(default_factory=list, description="-field descends")
    page_size: int = Field(20, ge=0, description="0 counts only")
    child_options: list[ChildOptions] = Field(default_factory=list)
    saved_query: str | None = None
    saved_query_params: dict[str, Scalar] = Field(default_factory=dict)
    search_terms: str | None = Field(None, description="Text in searchAttributes (description)")
    search_attributes: list[str] = Field(default_factory=list)
    use_lean: bool = True
