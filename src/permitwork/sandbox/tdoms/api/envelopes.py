"""TD/OMS has no one envelope: each service wraps its messages in its own way."""

from dataclasses import dataclass
from typing import Any, Literal

from ...common import Row
from ..messages import Message

Wrapping = Literal["bare", "message", "messages", "list", "extendedMessage", "errorMessages", "text", "note"]
FULL = ("messageFile", "messageId", "messageType", "messageData", "field", "messageText")
SHORT = ("messageFile", "messageId", "messageData", "messageText")
EXTENDED = ("messageText", "messageID", "messageTextExtended")


@dataclass(frozen=True)
class Envelope:
    success: Wrapping
    failure: Wrapping = "bare"
    unauthorized: Wrapping = "bare"
    parts: tuple[str, ...] = FULL
    interface_level: str = ""
    field_width: int = 50

    @property
    def has_status(self) -> bool:
        return self.success != "bare"

    def render(self, message: Message) -> Row:
        text = message.text if self.parts == EXTENDED else f"{message.text} {message.help}".rstrip()
        known = {
            "messageFile": "OMSAPI",
            "messageId": message.id,
            "messageID": message.id,
            "messageType": message.type,
            "messageData": "",
            "field": message.field[: self.field_width],
            "messageText": text[: 256 if self.parts == EXTENDED else 512],
            "messageTextExtended": message.help,
        }
        return {part: known[part] for part in self.parts}

    def reply(self, status: str, message: Message) -> Row:
        return dict(self.wrap(self.success, message, status))

    def wrap(self, wrapping: Wrapping, message: Message, status: str = "*TERM") -> Any:
        rendered = self.render(message)
        match wrapping:
            case "bare":
                return rendered
            case "text":
                return message.text
            case "note":
                return {"message": message.text}
            case "errorMessages":
                return {"errorMessages": [rendered]}
            case "list":
                return {"status": status, "messages": [rendered]}
            case _:
                return {"status": status, wrapping: rendered}


ENVELOPES = {
    "OMGAUTH": Envelope("bare"),
    "OMSINFO": Envelope("bare", "text", "text"),
    "OMRDBA": Envelope("bare", parts=EXTENDED),
    "OMRDASH": Envelope("bare", parts=EXTENDED),
    "OMRSRC": Envelope("bare", field_width=10),
    "OMQRIA": Envelope("bare", "note", "note"),
    "OMQRTO": Envelope("bare", "errorMessages", parts=EXTENDED),
    "OMQRTA": Envelope("messages", parts=("messageFile", "messageID", *FULL[2:]), interface_level="V3R0M0"),
    "OMQRRE": Envelope("messages", interface_level="V3R0M0"),
    "OMQRSO": Envelope("messages", interface_level="V3R0M0"),
    "OMQRCM": Envelope("messages", "messages", interface_level="V12R1M0"),
    "OMQRSQ": Envelope("messages"),
    "OMQRSF": Envelope("messages"),
    "OMQRBR": Envelope("messages", parts=SHORT),
    "OMQRLH": Envelope("messages", "messages", "messages"),
    "OMQROB": Envelope("message", "message", interface_level="V3R0M0"),
    "OMQRNO": Envelope("message", "message", "message", parts=SHORT),
    "OMQREV": Envelope("message", "message", parts=(*FULL[:4], "messageText")),
    "OMQRMD": Envelope("message", "list", interface_level="V17R1M0"),
    "OMQRRJ": Envelope("message", "list", interface_level="V17R1M0"),
    "OMQRUO": Envelope("message", "list"),
    "OMQRCO": Envelope("message", "list", interface_level="V16R1M0"),
    "OMQRFO": Envelope("list", "list"),
    "OMQRVC": Envelope("list", "list", interface_level="V16R1M0"),
    "OMQRLB": Envelope("extendedMessage", interface_level="V12R1M0"),
}
