"""Finds the asset that a row of history means, and makes those that are new."""

from collections.abc import Iterable, Iterator

from permitwork.core.errors import quoted
from permitwork.core.plans.steps import DRAFT_PREFIX, FieldChange, Step
from permitwork.core.records.values import Kind
from permitwork.core.sheets.table import BadRow
from permitwork.store.cmms.plant import Row


class AssetIndex:
    def __init__(self, assets: Iterable[Row]) -> None:
        self._ids: set[str] = set()
        self._by_id: dict[str, list[str]] = {}
        self._by_name: dict[str, list[str]] = {}
        self.new: dict[str, str | None] = {}  # Their names, by id.
        self._staged: set[str] = set()
        for asset in assets:
            self._add(asset["id"], asset["name"])

    def id_for(self, given: str | None, name: str | None) -> str | None:
        """Letter case aside, an id goes before a name."""
        wanted = given or name
        if wanted is None or wanted in self._ids:
            return wanted
        by_name = None if given and name else self._by_name.get(wanted.casefold())
        found = self._by_id.get(wanted.casefold()) or by_name
        if found and len(found) > 1:
            raise BadRow(f"{quoted(wanted, 40)} fits {len(found)} assets: give its exact id")
        if not found:
            self._add(wanted, name)
            self.new[wanted] = name
        return found[0] if found else wanted

    def creates(self, named: Iterable[str]) -> Iterator[Step]:
        """One for each new asset, the first time that a good row names it."""
        for asset_id in named:
            if asset_id in self.new and asset_id not in self._staged:
                self._staged.add(asset_id)
                values = {"id": asset_id, "name": self.new[asset_id]}
                yield Step(
                    subject="assets",
                    op="create",
                    ref=f"{DRAFT_PREFIX}asset-{len(self._staged)}",
                    label=asset_id,
                    keys={"id": asset_id},
                    keys_are_whole=True,
                    fields={name: FieldChange(kind=Kind.TEXT, after=text) for name, text in values.items() if text},
                )

    def _add(self, asset_id: str, name: str | None) -> None:
        self._ids.add(asset_id)
        self._by_id.setdefault(asset_id.casefold(), []).append(asset_id)
        if name:
            self._by_name.setdefault(name.casefold(), []).append(asset_id)
