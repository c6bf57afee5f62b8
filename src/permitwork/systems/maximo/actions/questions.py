"""Maximo's yes/no prompts and signature demands as questions for a person, and their answers as headers."""

import base64
import hashlib
import re
from collections.abc import Mapping

from permitwork.core.errors import printable
from permitwork.core.plans.steps import Question
from permitwork.systems.maximo.api.replies import MaximoError

PASSWORD = "esig password"
REASON = "esig reason"
_SIGNATURE_DUE = "BMXAA9766E"
_SIGNATURE_WRONG = "BMXAA3840E"
_PROMPT = "ync "
_CODES = {"yes": 8, "no": 16, "ok": 2, "cancel": 4, "close": 1}


def questions_in(error: MaximoError, answers: Mapping[str, str]) -> list[Question]:
    """A prompt that comes back although it was answered is a refusal, or the person would be asked for ever."""
    if error.reason in (_SIGNATURE_DUE, _SIGNATURE_WRONG):
        ask = "Password or signature key of the API key's user"
        return [
            Question(id=PASSWORD, text=f"{error.problem} {ask}", secret=True),
            Question(id=REASON, text="Reason for the electronic signature"),
        ]
    if error.prompt_id and re.fullmatch(r"[\w.#-]+", error.prompt_id, re.ASCII):
        # One prompt has different texts for different records, and an answer is good only for the text it was given to.
        text_id = hashlib.sha256(error.problem.encode()).hexdigest()[:12]
        choices = [choice for choice in _CODES if choice in error.prompt_choices] or ["yes", "no"]
        question = Question(id=f"{_PROMPT}{error.prompt_id} {text_id}", text=error.problem, choices=choices)
        return [] if question.id in answers else [question]
    return []


def answer_headers(answers: Mapping[str, str]) -> dict[str, str | bytes]:
    headers: dict[str, str | bytes] = {}
    chosen = {asked.split()[1]: _CODES[answer] for asked, answer in answers.items() if asked.startswith(_PROMPT)}
    if chosen:
        headers["yncuserinput"] = ";".join(f"{prompt}:{code}" for prompt, code in chosen.items())
    # Every step is offered the password. Only one that the person was asked to sign has a reason.
    if PASSWORD in answers and REASON in answers:
        headers["esigauth"] = base64.b64encode(answers[PASSWORD].encode())
        headers["esigreason"] = printable(answers[REASON].strip()).encode("latin-1", "backslashreplace")
    return headers
