"""Checks the hash chain from its first entry to its head."""

from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.audit.retention import whole_trail
from permitwork.core.audit.trail import hash_of
from permitwork.core.errors import Failure
from permitwork.store.rows import AuditSearch

if TYPE_CHECKING:
    from permitwork.store.audit_archive import Archive
    from permitwork.store.database import Transaction

_RESTORE = "compare with a backup of the store and of AUDIT_DB_DIR"


class Verified(NamedTuple):
    entries: int
    head: str
    kept_head_at: int | None  # The number of the entry whose hash was kept elsewhere.


def verify(tx: "Transaction", archive: "Archive", kept_head: str | None = None) -> Verified:
    """Raises at the first fault. Only `kept_head` can show that the whole chain was written anew."""
    last_seq, last_hash = tx.audit.head()
    seq, previous, kept_head_at = 0, "", None
    for entry in whole_trail(tx, archive, AuditSearch()):
        if entry.seq <= seq:
            raise _broken(f"entry {entry.seq} was added, or exists in two versions")
        if entry.seq > seq + 1:
            raise _missing(seq + 1, entry.seq - 1, archive)
        if entry.hash != hash_of(entry, previous):
            raise _broken(f"entry {entry.seq} was edited or moved")
        seq, previous = entry.seq, entry.hash
        kept_head_at = seq if entry.hash == kept_head else kept_head_at
    if seq < last_seq:
        raise _missing(seq + 1, last_seq, archive)
    if (seq, previous) != (last_seq, last_hash):
        raise _broken(f"the trail ends at entry {seq}, which is not the head that the store recorded")
    if kept_head is not None and kept_head_at is None:
        raise _broken("no entry has the given head hash, so the trail was cut short or written anew")
    return Verified(seq, previous, kept_head_at)


def _broken(problem: str) -> Failure:
    return Failure("audit_broken", problem, _RESTORE)


def _missing(first: int, last: int, archive: "Archive") -> Failure:
    problem = f"entry {first} is missing" if first == last else f"entries {first} to {last} are missing"
    return Failure("audit_broken", problem, f"check that every monthly file is in {archive.folder}, then {_RESTORE}")
