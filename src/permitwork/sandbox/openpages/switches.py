"""The ways in which one OpenPages may differ from another, or from what is known of it."""

from dataclasses import dataclass, field
from typing import Literal, Self

from ..common import BaseSwitches, unverified


@dataclass(slots=True)
class Switches(BaseSwitches):
    """Read afresh by every request, so they can change while the sandbox runs."""

    doubled_apostrophes: bool = unverified(default=True)
    """`''` is an apostrophe and a backslash is plain text. Off, a backslash escapes and `''` is a syntax error."""
    parentheses: bool = unverified(default=True)
    """Conditions may be put in parentheses. Off, that is OP-60002, as one site reports."""
    table_aliases: bool = unverified(default=True)
    """`AS [a]` names a table. Off, every `AS` is refused, and so every self join."""
    select_star: bool = unverified(default=False)
    """`*`, `[T].*` and `[T].[*]` select every field."""
    union: bool = unverified(default=False)
    """`UNION` is understood."""
    sql_spellings: bool = unverified(default=False)
    """`LEFT OUTER JOIN`, `BETWEEN`, `!=`, `DATE '...'` and comments are understood."""
    descendant_joins: bool = unverified(default=False)
    """`ON DESCENDANT([A])` finds the objects at any height above A."""
    quoted_id_scopes_ancestor: bool = unverified(default=False)
    """A quoted id serves as the filter that `ANCESTOR` needs."""
    underscore_is_wildcard: bool = unverified(default=True)
    """`_` in `LIKE` matches any one character."""
    unknown_choice_is_error: bool = unverified(default=False)
    """Comparing an enum with a label or other unknown name is an error. Off, it matches nothing."""
    multi_enum_equals: bool = unverified(default=False)
    """`=` and `<>` look for a member of a multi-enum. Off, only `IN` does."""
    query_dates_in_utc: bool = unverified(default=False)
    """`'2026-02-08'` in a query is midnight in UTC. Off, it is midnight in the server's zone."""
    iso_timestamps_in_queries: bool = unverified(default=False)
    """`'2026-02-08T00:00:00Z'` is a date, as `'20260208T000000Z'` is."""
    sorts_unselected: bool = unverified(default=False)
    """`ORDER BY` may name a column that is not selected."""
    sorts_enums: bool = unverified(default=False)
    """`ORDER BY` an enum sorts by its index. Off, it is refused."""
    nulls_sort_last: bool = unverified(default=True)
    """Empty cells come last in an ascending sort."""
    ties_are_stable: bool = unverified(default=True)
    """Rows that the sort does not separate keep one order. Off, later pages order them differently from the first."""
    caps_pages: bool = unverified(default=True)
    """A query's `limit` above 500 silently becomes 500."""
    max_rows_counts_from_offset: bool = unverified(default=False)
    """`max_rows` counts from `offset`. Off, it counts from the first row."""
    next_is_object: bool = unverified(default=True)
    """`next` is `{"href", "offset"}`. Off, it is an address."""
    query_by_get: bool = unverified(default=True)
    """`GET /query?q=` exists."""
    column_definitions: bool = unverified(default=False)
    """A query's reply describes its columns under `definitions`."""
    empty_result_has_rows: bool = unverified(default=True)
    """A page with no rows has `"rows": []`. Off, it lacks the key."""
    empty_cells_are_null: bool = unverified(default=False)
    """An empty cell has `"value": null`. Off, it has no `value`."""
    enum_cells_have_labels: bool = unverified(default=False)
    """An enum cell has `localized_label`."""
    multi_enum_under_values: bool = unverified(default=False)
    """A multi-enum's list is under `values` instead of `value`."""
    currency_has_value: bool = unverified(default=False)
    """A currency cell has its base amount in `value`. Off, it has `base_amount` and `local_amount` beside `name`."""
    currency_takes_number: bool = unverified(default=True)
    """A currency is written as a bare number. Off, only as `local_amount` and `local_currency` beside `name`."""
    null_clears: bool = unverified(default=True)
    """Writing `null` clears a field. Off, it is ignored."""
    read_only_fields_refused: bool = unverified(default=True)
    """Writing a read-only field is an error. Off, it is ignored."""
    hidden_choices_refused: bool = unverified(default=False)
    """Writing a hidden enum value is an error."""
    unknown_users_refused: bool = unverified(default=True)
    """An owner field takes only login names. Off, it stores any text."""
    duplicate_names_refused: bool = unverified(default=True)
    """Two objects of a type cannot share a name in one folder."""
    delete_cascades: bool = unverified(default=True)
    """Deleting an object deletes those whose primary parent it is. Off, they stay."""
    empty_confirmations: bool = unverified(default=True)
    """Deleting, linking and unlinking answer 204 with no body. Off, 200 with one."""
    repeated_link_is_error: bool = unverified(default=False)
    """Adding a link that exists, or removing one that does not, is an error."""
    primary_link_removable: bool = unverified(default=True)
    """The link to the primary parent can be removed. The next parent, if there is one, becomes primary."""
    link_roles_upper_case: bool = unverified(default=False)
    """An object's associations say `PARENT` and `CHILD`, as v1 does."""
    action_comment_accepted: bool = unverified(default=False)
    """A workflow action takes `{"comment": ...}`. Off, an action that needs a comment can never be taken."""
    unknown_action_is_error: bool = unverified(default=False)
    """An action that the stage lacks is an error. Off, it is an empty 204 and nothing happens."""
    search_filters_by_workflow: bool = unverified(default=True)
    """The instance search obeys `workflow` and `type_definition`."""
    instance_names_workflow: bool = unverified(default=True)
    """An instance's `workflow` has the definition's `id` and `name` beside `activity`."""
    lists_users: bool = unverified(default=True)
    """An ordinary account may read `/scim/Users`. Off, that is a 403."""
    honours_accept_language: bool = unverified(default=False)
    """`Accept-Language` chooses the labels. Off, only the account's language does."""
    codes_are_numbers: bool = unverified(default=True)
    """An error's `code` is `-8571`. Off, it is `OP-08571`."""
    oauth_secret_in_body: bool = unverified(default=True)
    """OAuth takes the client's id and secret in the form. Off, only in a Basic header."""
    tokens_are_jwts: bool = unverified(default=False)
    """A token is a JWT with an `exp` claim. Off, it is opaque."""
    sends_retry_after: bool = unverified(default=False)
    """A 429 has `Retry-After`."""

    account_language: Literal["en", "de"] = "en"
    """The language of labels."""
    metadata_id_base: int = 0
    """Added to the ids of types, fields, enum values and associations, which differ between servers."""
    basic_sign_in: bool = True
    """SaaS has none."""
    single_sign_on: bool = False
    """A request that is not signed in gets a sign-in page with status 200."""
    cp4d_instance: str | None = None
    """With `x`, the address ends in `/openpages-x` and the API is at `/openpages-x-opgrc/api/v2`."""
    zen_instance_id: str | None = None
    """Requests must carry this in `ZEN-Service-Instance-Id`."""
    token_seconds: float = 3600
    """How long a token lasts."""
    new_token_delay_seconds: float = 0
    """How long a new IAM token draws 401."""
    rate_limit_points: int | None = None
    """Points allowed in a window. A GET costs 1 and anything else 5."""
    rate_window_seconds: float = 60
    """The length of that window."""
    workflow_start_seconds: float = 0.2
    """How long a started workflow takes to appear."""
    text_index: bool = False
    """`CONTAINS` works."""
    hidden_folders: set[str] = field(default_factory=set)
    """The account cannot see objects in or below these folders."""
    read_only_account: bool = False
    """Every write gets 403."""

    @classmethod
    def saas(cls) -> Self:
        return cls(basic_sign_in=False, rate_limit_points=180)
