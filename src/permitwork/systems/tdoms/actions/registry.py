"""Which action carries out an order."""

from permitwork.systems.tdoms.actions import proofs
from permitwork.systems.tdoms.actions.action import Action
from permitwork.systems.tdoms.actions.compiling import Compile, Release
from permitwork.systems.tdoms.actions.saving import Save
from permitwork.systems.tdoms.actions.transfers import Execute, Prepare, Transfer

_ACTIONS: dict[str, type[Action]] = {
    "task.add": proofs.Add,
    "task.complete": proofs.Complete,
    "task.delete": proofs.Delete,
    "task.ratify": proofs.Ratify,
    "request.add": proofs.Add,
    "request.delete": proofs.Delete,
    "solution.connect": proofs.Connect,
    "solution.disconnect": proofs.Disconnect,
    "solution.move": proofs.Move,
    "source.save": Save,
    "queue.compile": Compile,
    "queue.release": Release,
    "transfer.run": Transfer,
    "transfer.prepare": Prepare,
    "transfer.execute": Execute,
}


def action_class(name: str) -> type[Action]:
    return _ACTIONS.get(name, proofs.Unproven)
