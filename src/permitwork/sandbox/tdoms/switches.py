"""The ways in which one TD/OMS may differ from another, or from what is known of it."""

from dataclasses import dataclass, field
from typing import Literal

from ..common import BaseSwitches, unverified


@dataclass(slots=True)
class Switches(BaseSwitches):
    check_only_is_honoured: bool = unverified(default=True)
    """A check-only call writes nothing. Off, it writes."""
    rule_failures_are_200: bool = unverified(default=True)
    """A broken rule or a bad database query is `*TERM` behind HTTP 200. Off, they are 400 and 422."""
    long_text_is_cut: bool = unverified(default=True)
    """Text too long for its field or source line is silently cut. Off, it is refused."""
    examples_outrank_schemas: bool = unverified(default=True)
    """Where the two disagree, impact, dashboards, comment errors and connect conflicts follow the examples."""
    expired_token_renews: bool = unverified(default=True)
    """An expired token can be traded for a new one. Off, only a live one can."""
    traded_token_still_works: bool = unverified(default=False)
    """A token that was traded goes on working until it expires."""
    in_splits_at_commas: bool = unverified(default=True)
    """`IN` takes `A,B` as two values. Off, as one."""
    selection_groups_work: bool = unverified(default=True)
    """A selection with no field defines an `AND` or `OR` group. Off, all selections are ANDed."""
    large_page_is_cut: bool = unverified(default=True)
    """Asking for more than 50 records gives 50. Off, it is refused."""
    empty_page_warns: bool = unverified(default=False)
    """A page with no records has status `*WARN`."""
    text_sorts_as_ebcdic: bool = unverified(default=True)
    """Lower case sorts before upper case, and digits last. Off, text sorts as Unicode."""
    unsorted_newest_first: bool = unverified(default=False)
    """Rows that no sort separates come newest first."""
    link_table_holds_requests: bool = unverified(default=True)
    """`OMXRequestTaskLink` lists links to requests as well as to tickets. Off, no table lists them."""
    ticket_needs_request_key: bool = unverified(default=True)
    """Ticket calls must send `requestNumber`, even if blank."""
    ratifies_in_any_environment: bool = unverified(default=True)
    """A group may ratify before the task reaches the environment that asks for it."""
    select_leaves_nothing: bool = unverified(default=True)
    """Transfer `select` changes nothing. Off, it leaves a log."""
    select_lists_clean_objects: bool = unverified(default=True)
    """`select` lists every object. Off, only those with a warning or an error."""
    confirmation_waives_checks: bool = unverified(default=True)
    """`confirmation` passes warnings that nobody has seen. Off, it counts only after a 409 for the same transfer."""
    objected_transfer_executes: bool = unverified(default=False)
    """The number that came with a 409 can be executed."""
    progress_uses_words: bool = unverified(default=False)
    """`progress` says `running`, `failed` or `success`. Off, blank, `*TERM` or `*NORM`."""
    queued_job_is_not_running: bool = unverified(default=True)
    """At the first poll `isJobRunning` is false, because the job has not started."""
    compiled_status_is_norm: bool = unverified(default=True)
    """A good compile ends with `createStatus` `*NORM`. Off, `*CMP`."""
    monitor_keeps_history: bool = unverified(default=True)
    """Queueing an object again keeps its earlier rows in `OMXCreateMonitor`."""
    clean_compile_has_no_events: bool = unverified(default=True)
    """`parseEvent` answers 400 `*WARN` for an event file without errors. Off, an empty list."""
    source_is_utf8: bool = unverified(default=True)
    """A member's base64 holds UTF-8. Off, Latin-1."""
    pages_end_at_lines: bool = unverified(default=False)
    """Source pages end at a line end. Off, they may split a character."""
    saved_pages_wait: bool = unverified(default=True)
    """A source is stored once its last page arrives. Off, each page is stored, and moves the change date."""
    page_zero_is_metadata: bool = unverified(default=True)
    """Source page 0 has no text. Off, it is page 1."""

    token_seconds: int = 86_400
    """How long a new token lasts."""
    job_polls: int = 2
    """How many polls see a job unfinished."""
    job_seconds: float = 10
    """A job ends after this long, however few the polls."""
    source_page_bytes: int = 48_000
    """The size of a source page before base64."""
    sub_environments_to_choose: int = 0
    """What `select` gives as `fixedNumberofSubEnvironments`: 0 is any number, and -1 that no choice is needed."""
    date_format: Literal["DMY", "MDY", "YMD"] = "DMY"
    """The user's date format, in which `execute` takes schedule dates."""
    failing_transfers: set[str] = field(default_factory=set)
    """Transfer jobs of these tasks fail."""
    unreachable_addresses: set[str] = field(default_factory=set)
    """Deployments to these addresses fail, while the transfer itself succeeds."""
    absent_tables: set[str] = field(default_factory=set)
    """The database service does not know these."""
    absent_fields: set[str] = field(default_factory=set)
    """Nor these, written `OMXFix.release`."""
