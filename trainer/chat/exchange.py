"""A reply in the making."""

from dataclasses import dataclass, field

from trainer.chat.messages import ChatState


@dataclass
class Exchange:
    """One message being answered."""

    state: ChatState
    sentences: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    items: list[int] = field(default_factory=list)

    def say(self, sentence: str) -> None:
        self.sentences += [sentence] if sentence else []

    @property
    def text(self) -> str:
        return " ".join(self.sentences)
