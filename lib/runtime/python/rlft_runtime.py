"""Helpers for reward code: `from rlft_runtime import RetryLater, response_text`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

__all__ = ["RetryLater", "RewardContext", "response_text"]


class RetryLater(Exception):
    """Raise this when the fault is not the response's, such as a backend that is down. Google tries again."""


class RewardContext(NamedTuple):
    """Where in training a call comes from. A field is None when Google does not send it."""

    step: int | None = None
    tuning_job_id: str | None = None


def response_text(response: Mapping[str, Any] | None) -> str:
    """The text of all parts, without the model's thoughts. Empty when there is none."""
    parts = (response or {}).get("parts") or []
    return "".join(part.get("text") or "" for part in parts if not part.get("thought"))
