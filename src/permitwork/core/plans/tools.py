"""The tools that preview, commit and undo. They serve every system."""

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.plans import commit
from permitwork.core.plans.preview import preview_staged
from permitwork.core.plans.undo import undo
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.core.working_sets.access import Opened
from permitwork.core.working_sets.tools import InWorkingSet

COMMIT = Toolset("commit")


class Preview(InWorkingSet):
    offset: int = Field(0, ge=0)


@COMMIT.tool(Effect.STAGE)
async def ws_preview_changes(call: Call, args: Preview) -> Result:
    """The full staged diff, with warnings and guard violations."""
    opened = await Opened.by_id(call, args.ws_id)
    return await preview_staged(call, opened.connector, opened.working_set, {}, args.offset)


@COMMIT.tool(Effect.COMMIT)
async def ws_commit(call: Call, args: InWorkingSet) -> Result:
    """Ask the person to approve the staged changes, then write them once and verify. Safe to repeat. On
    awaiting_approval, tell the person how to decide."""
    return await commit.commit(call, args.ws_id)


class CommitStatus(Arguments):
    ws_id: str | None = None
    plan_id: str | None = None
    offset: int = Field(0, ge=0)


@COMMIT.tool(Effect.STAGE)
async def ws_commit_status(call: Call, args: CommitStatus) -> Result:
    """State and results of a commit, by wsId or planId."""
    return await commit.status(call, args.ws_id, args.plan_id, args.offset)


class Undo(Arguments):
    plan_id: str


@COMMIT.tool(Effect.STAGE)
async def ws_undo(call: Call, args: Undo) -> Result:
    """Stage the inverse of a committed plan in a new working set, for ws_commit."""
    return await undo(call, args.plan_id)


PLAN_TOOLS = (ws_preview_changes, ws_commit, ws_commit_status, ws_undo)
