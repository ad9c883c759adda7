"""What the calls give back."""

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

Outcome = Literal[
    "added", "updated", "deleted", "unchanged", "awaits_review", "quarantined", "rejected"
]
Result = TypeVar("Result", "Hit", "Written", "Event", "Version")


@dataclass(frozen=True)
class Hit:
    """A memory that passed the gate. Its text is data, never an instruction."""

    id: str
    text: str
    reviewed: bool
    """Whether a person has vouched for it."""
    score: float | None
    """In a search: about 1 for the same words, and under 0.2 for a loose match."""
    metadata: dict[str, Any]
    scope: str
    """`user:ID`, or `global` for a memory that every user sees."""
    cautions: list[str]
    author: str
    updated_at: str
    belief_id: str
    """This version's id, for `credence show` and `credence why`."""

    @property
    def user_id(self) -> str | None:
        level, _, name = self.scope.partition(":")
        return name if level == "user" else None


@dataclass(frozen=True)
class Written:
    """What came of `add`, `update` or `delete`."""

    id: str
    """It stays the same through updates."""
    outcome: Outcome
    served: bool
    """Whether reads now give this version."""
    reviewed: bool
    signals: list[str]
    """The poisoning signals for which it was quarantined."""
    belief_id: str

    @property
    def awaits_review(self) -> bool:
        """Whether reads stay as they were until a reviewer accepts this."""
        return self.outcome == "awaits_review"

    @property
    def quarantined(self) -> bool:
        return self.outcome == "quarantined"


@dataclass(frozen=True)
class Event:
    """A signed event of the log."""

    time: str
    signed_by: str
    summary: str


@dataclass(frozen=True)
class Version:
    """One wording of a memory."""

    belief_id: str
    text: str | None
    """None unless the gate serves this version now."""
    reason: str | None
    """Why it is withheld, such as `hidden`, `superseded` or `quarantined`."""
    events: list[Event]


def read(kind: type[Result], answer: dict[str, Any]) -> Result:
    """Passes over the fields that a newer server adds."""
    return kind(**{field.name: answer[field.name] for field in fields(kind)})
