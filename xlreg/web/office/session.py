"""What answers in the Office add-in's worker, which its formulas and its pane share."""

from xlreg.web.cancelling import Answer, OnStep
from xlreg.web.office.formulas import answer_call
from xlreg.web.office.pane import PaneSession


class OfficeSession:
    def __init__(self) -> None:
        self.pane = PaneSession()

    def answer(self, message: str, content: bytes | None, on_step: OnStep) -> Answer:
        # Its first key tells a call, so that a large message is parsed only once.
        if message.startswith('{"ask":"call"'):
            return answer_call(message), None
        return self.pane.answer(message, content, on_step)
