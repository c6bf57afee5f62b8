"""OMQRCM: comments on tasks and requests."""

from ...common import Row
from ..call import USER, Call, key_of, operation
from ..messages import BrokenRule, NotModelled
from ..storage.tables import TABLES, columns, shaped

MARKUPS = {"*TEXT": "0", "*MARKDOWN": "1", "*MEDIAWIKI": "2"}
REPLY = TABLES["OMXComment"] | columns("environmentCode #sequenceNumber #librarySequenceNumber #genericID")


@operation("OMQRCM/add")
def add(call: Call) -> Row:
    return _add(call, _subject(call))


@operation("OMQRCM/reply")
def reply(call: Call) -> Row:
    subject = _subject(call)
    parent = call.find("OMXComment", "such comment", **subject, commentID=call.body.number("replyID"))
    return _add(call, subject | {"replyID": parent["commentID"]})


@operation("OMQRCM/change")
def change(call: Call) -> Row:
    comment = _own_comment(call)
    call.store.update("OMXComment", comment, **_content(call))
    return _reply(call, comment)


@operation("OMQRCM/delete")
def delete(call: Call) -> Row:
    call.store.remove("OMXComment", _own_comment(call))
    return _reply(call, {})


def _subject(call: Call) -> Row:
    call.options("commentProcessingOptions")
    target = call.body.part("request")
    entity, application = target.text("entityCode", "*TASK"), target.text("applicationCode", "*NONE")
    if entity == "*TASK":
        return key_of(call.task(application, target.text("fixNumber", "*NONE"), USER)) | {"entityCode": "TA"}
    if entity == "*REQUEST":
        request = call.request(application, target.text("requestNumber", "*NONE"))
        return {"applicationCode": application, "requestNumber": request["requestNumber"], "entityCode": "RE"}
    raise NotModelled(f"comments on {entity}")


def _own_comment(call: Call) -> Row:
    comment = call.find("OMXComment", "such comment", **_subject(call), commentID=call.body.number("commentID"))
    if comment["userIDOrUserClass"] != call.user:
        raise BrokenRule("SBX1401", f"The comment belongs to {comment['userIDOrUserClass']}.")
    return comment


def _content(call: Call) -> Row:
    content = call.body.part("commentTypeAndDescription")
    return {
        "shortCommentDescription": content.required("shortCommentDescription"),
        "commentText": content.text("commentText")[:4970],
        "commentMarkupType": MARKUPS[content.choice("commentMarkupType", MARKUPS, "*TEXT")],
    }


def _add(call: Call, subject: Row) -> Row:
    number = call.store.next_number("comment")
    return _reply(call, call.store.insert("OMXComment", subject, _content(call), call.income, commentID=number))


def _reply(call: Call, comment: Row) -> Row:
    return call.done("OMQB310", "The comment was processed.", commentResponseData=shaped(REPLY, comment))
