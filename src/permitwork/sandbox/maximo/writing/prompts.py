"""The two ways in which a write stops to ask: a yes/no question, and an electronic signature."""

import base64

from ..call import PASSWORD, Call
from ..errors import MaximoError

YES, NO, CLOSE = "8", "16", "1"


def ask(call: Call, question_id: str, question: MaximoError, *, default: str) -> str:
    """The user's answer. A call that is not interactive takes the default, and is told nothing."""
    if not call.flag("interactive"):
        return default
    answers = dict(pair.strip().partition(":")[::2] for pair in call.header("yncuserinput").split(";"))
    if answers.get(question_id) in (YES, NO, CLOSE):
        return answers[question_id]
    question.inside = {"yncerror": True, "yncuserinputid": question_id}
    question.beside = {"yncuserinputoptions": {"no": NO, "yes": YES, "close": CLOSE}}
    raise question


def require_signature(call: Call) -> None:
    """Signatures are checked only for a caller who asks for that."""
    if not call.flag("checkesig"):
        return
    if not call.header("esigauth"):
        raise MaximoError("BMXAA9766E", "This change needs an electronic signature.")
    if call.header("esigauth") != base64.b64encode(PASSWORD.encode()).decode():
        raise MaximoError("BMXAA3840E", "The electronic signature could not be verified.")
