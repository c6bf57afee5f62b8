"""Reading a request as TD/OMS does: a key that is absent takes its default, and an unknown key is never noticed."""

from collections.abc import Collection
from typing import Any

from .messages import Refusal, invalid
from .switches import Switches

SAME = "*SAME"
NAME_WIDTH = 10
_WIDER_OR_NARROWER = {
    2: "userOption3",
    5: """applicationCode application applicationCodeRequest applicationCodeFix applicationCodeTask toApplicationCode
        relatedApplicationCode environmentCode environment fromEnvironment toEnvironment toEnvironmentCode""",
    8: "transferNumber transferCode userAddressDistribution distributedUserID distributedUserId",
    9: "objectType newObjectType templateObjectType",
    12: "objectCode newObject templateObject entityCode processingMode",
    15: "telephoneNumber status",
    20: "operator user outputQueue",
    28: "jobName qualifiedJobName",
    30: "labelCode labelKey",
    32: "freeUserSpace",
    36: "universalUniqueId UUID",
    50: """shortFixDescription shortRequestDescription remoteIssueInformation newDescription objectDescription
        transferPathDescription""",
    100: "email_or_username labelDescription shortCommentDescription",
    128: "password table field fieldName schemaOverride lastChangeDate",
    257: "iFSObjectCode ifsFileName templateFile messageTexts",
    512: "urlToItem urlToProduct",
    642: "iFSDirectoryCode subDirectory",
    1024: "path value commandString",
    5000: "commentText whereClause iFSFullPathName ifsObject",
    65536: "longDescription",
    65535: "sourceCode",
}
WIDTHS = {name: width for width, names in _WIDER_OR_NARROWER.items() for name in names.split()}


class Fields:
    """One JSON object of a request."""

    def __init__(self, values: dict[str, Any], switches: Switches) -> None:
        self.values = values
        self._switches = switches

    def text(self, name: str, default: str = "") -> str:
        """Fixed-width text: blanks on the right mean nothing, and blanks on the left count."""
        value: str = self._typed(name, str, default).rstrip(" ")
        width = WIDTHS.get(name, NAME_WIDTH)
        if len(value) > width and not self._switches.long_text_is_cut:
            raise invalid(name, value, f"Use at most {width} characters.")
        return value[:width].rstrip(" ")

    def required(self, name: str) -> str:
        value = self.text(name)
        if value in ("", SAME):
            raise Refusal("OMQ5111", f"{name} needs a value.", "Fill it in.", name)
        return value

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        value = self.text(name, default)
        if value not in choices:
            raise invalid(name, value, f"Use one of {', '.join(choices)}.")
        return value

    def flag(self, name: str, default: str = "0") -> bool:
        return self.choice(name, ("0", "1"), default) == "1"

    def boolean(self, name: str, *, default: bool = False) -> bool:
        return bool(self._typed(name, bool, default))

    def number(self, name: str, default: int = 0) -> int:
        value = self.values.get(name, default)
        if type(value) not in (int, float) or not abs(value) < 10**9:
            raise invalid(name, value, "Send a number of up to nine digits.")
        return int(value)

    def changes(self, *names: str) -> dict[str, Any]:
        """Those of the named texts that are not `*SAME`."""
        return {name: value for name in names if (value := self.text(name, SAME)) != SAME}

    def long_description(self) -> dict[str, Any]:
        """The change to a record's long description, which no table shows."""
        return {f"_{name}": text for name, text in self.changes("longDescription").items()}

    def part(self, name: str) -> "Fields":
        return Fields(self._typed(name, dict, {}), self._switches)

    def parts(self, name: str, limit: int) -> list["Fields"]:
        return [Fields(values, self._switches) for values in self.array(name, dict, limit)]

    def array(self, name: str, kind: type, limit: int) -> list[Any]:
        items: list[Any] = self._typed(name, list, [])
        if len(items) > limit or not all(isinstance(item, kind) for item in items):
            raise invalid(name, items, f"Send up to {limit} entries of the documented type.")
        return items

    def _typed(self, name: str, kind: type, default: object) -> Any:
        value = self.values.get(name, default)
        if not isinstance(value, kind):
            raise invalid(name, value, "Send the documented JSON type.")
        return value
