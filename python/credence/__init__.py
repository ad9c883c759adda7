"""A governed memory for AI agents.

from credence import Memory

with Memory("./data") as memory:
    memory.add("Allergic to peanuts", user_id="ana")
    for hit in memory.search("what food should I avoid?", user_id="ana"):
        print(hit.id, hit.text, hit.reviewed)
"""

from ._async_memory import AsyncMemory
from ._errors import (
    CredenceError,
    InvalidRequest,
    NotFound,
    RateLimited,
    Refused,
    Unauthorized,
    Unavailable,
)
from ._memory import Memory
from ._results import Event, Hit, Version, Written

__all__ = [
    "AsyncMemory",
    "CredenceError",
    "Event",
    "Hit",
    "InvalidRequest",
    "Memory",
    "NotFound",
    "RateLimited",
    "Refused",
    "Unauthorized",
    "Unavailable",
    "Version",
    "Written",
]
