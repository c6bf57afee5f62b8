"""The ways in which one Maximo may differ from another, or from what is known of it."""

from dataclasses import dataclass, field
from typing import Literal

from ..common import BaseSwitches, unverified


@dataclass(slots=True)
class Switches(BaseSwitches):
    """Names of structures are upper case."""

    backslash_escapes: bool = unverified(default=True)
    """A backslash in a where value escapes the next character. Off, it is plain text and any quote ends the value."""
    query_by_example: bool = unverified(default=True)
    """In a where value a comma separates alternatives, `_ ? *` are wildcards and a leading operator is obeyed."""
    equals_ignores_case: bool = unverified(default=True)
    """Plain `=` on mixed-case text ignores case."""
    not_equal_keeps_nulls: bool = unverified(default=False)
    """`x!="A"` also matches rows where x is null."""
    nulls_sort_last: bool = unverified(default=True)
    """Nulls come last in an ascending sort."""
    unsorted_newest_first: bool = unverified(default=False)
    """Rows that no sort separates come newest first instead of oldest first."""
    past_end_is_error: bool = unverified(default=False)
    """A page after the last is an error instead of an empty page."""
    null_group_has_key: bool = unverified(default=False)
    """A null group has its key, set to null, instead of lacking it."""
    apimeta_member_wrapper: bool = unverified(default=False)
    """`apimeta` answers `{"member": [...]}` instead of a bare array."""
    apimeta_names_entries: bool = unverified(default=True)
    """Entries in the `apimeta` list have `osName`, `schema` and `authApp`. Off, only `href` names them."""
    schema_inlines_children: bool = unverified(default=True)
    """`jsonschemas/<os>?oslc.select=*` puts child fields under `items`. Off, it only links them."""
    ids_use_tilde: bool = unverified(default=True)
    """Base64's `/` is written `~` in an id. Off, it is written `%2F`."""
    bulk_honours_merge: bool = unverified(default=True)
    """`patchtype: MERGE` reaches BULK rows. Off, a child array in a BULK row always replaces the children."""
    all_or_nothing_is_one_error: bool = unverified(default=False)
    """A failed `allornothing` BULK is one error. Off, it is the usual array, where undone rows look successful."""
    empty_string_clears: bool = unverified(default=False)
    """`""` clears a field. Off, it is ignored."""
    null_clears_numbers: bool = unverified(default=True)
    """`null` clears a number. Off, it is ignored."""
    template_uses_autonumber: bool = unverified(default=True)
    """A template takes the next autonumber. Off, it has none."""
    template_other_forms: bool = unverified(default=False)
    """`action=new` and `addaction=1` give a template, as `action=system:new` does."""
    rule_errors_are_400: bool = unverified(default=True)
    """Required, duplicate, read-only, too long and bad asset are HTTP 400. Off, they are 500."""
    asset_method_takes_status: bool = unverified(default=True)
    """An asset's `changeStatus` takes `status`. Off, it takes `newStatus`."""
    backdated_reading_refused: bool = unverified(default=True)
    """A meter reading dated before the last one is refused. Off, it joins the history only."""
    same_as_fills_definition: bool = unverified(default=False)
    """A new Same As attribute without a type takes its master's. Off, it is ALN 50, and so becomes its whole family."""
    admin_state_key_is_state: bool = unverified(default=True)
    """`adminmode/state` answers under the key `state`. Off, under `adminmode`."""
    routes_check_options: bool = unverified(default=True)
    """Admin Mode's routes and `setProperty` demand their signature options. Off, anyone may call them."""
    properties_reveal_secrets: bool = unverified(default=True)
    """`getProperty` gives an encrypted property's value. Off, it gives nothing."""

    dialect: Literal["mas9", "7.6"] = "mas9"
    """7.6 takes `maxauth`, fails every `If-Match`, and has no `objectName` in its schemas."""
    old_schemas: bool = False
    """Schemas lack `persistent`, `hasList`, `searchType` and `objectName`, as on 7.6.0."""
    api_route: bool = True
    """`/api` exists. 7.6.1.0 has only `/oslc`."""
    oslc_redirects_to_login: bool = False
    """A key sent to `/oslc` is redirected to the sign-in page, as on MAS."""
    link_base: str | None = None
    """The address that links advertise, such as `https://production.invalid/maximo`."""
    links_say_oslc: bool = True
    """Links say `/oslc` even when `/api` was called."""
    replayed_cookie_fails: bool = False
    """A key sent together with a session cookie gets 401."""
    bad_key_status: int = 401
    """401 or 403."""
    max_url_length: int | None = None
    """A longer path and query gets 414 from the web server."""
    max_page_size: int | None = None
    """A larger `oslc.pageSize` is an error."""
    auto_page_size: int | None = None
    """The page size when none is asked for. None returns everything."""
    always_counts: bool = False
    """Totals come without `collectioncount=1`."""
    date_offsets_refused: bool = False
    """A date with an offset in a where clause is not parsed."""
    forbidden_structures: set[str] = field(default_factory=set)
    """These answer 400 BMXAA9301E."""
    absent_structures: set[str] = field(default_factory=set)
    """These do not exist."""
    unlisted_structures: set[str] = field(default_factory=set)
    """These work but are missing from `apimeta`."""
    change_status_refused: bool = False
    """`wsmethod:changeStatus` is refused; updating `status` still works."""
    delete_status: int = 200
    """200 or 204."""
    transaction_memory_seconds: float = 300
    """How long a committed `transactionid` is remembered."""
    signed_statuses: set[str] = field(default_factory=set)
    """Changing to one of these internal statuses needs an electronic signature."""
    signed_attributes: set[str] = field(default_factory=set)
    """Changing one of these, written `ASSET.SERIALNUM`, needs an electronic signature."""
    max_attachment_bytes: int = 10_000_000
    """A larger upload gets 413."""
    attachments_redirect: bool = False
    """A download is redirected to an address outside the API, as with object storage."""
    admin_mode_routes: bool = True
    """`adminmode/...` exists, as from 7.6.1.3."""
    admin_mode_seconds: float = 0.2
    """How long Admin Mode is pending before it is on."""
    configure_seconds: float = 0.2
    """How long Configure Database runs."""
    metadata_script: bool = False
    """The MAXMCPMETADATA script is installed."""
