"""Google's request, read and checked."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from rlft_runtime import RewardContext


class RewardRequest(NamedTuple):
    example: dict[str, Any]
    response: dict[str, Any]
    context: RewardContext


def read_request(body: bytes) -> RewardRequest | str:
    """The request, or what is wrong with it."""
    try:
        parsed = json.loads(body.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return "The body is not valid JSON."
    if not isinstance(parsed, dict):
        return 'The body must be a JSON object with "example" and "response".'
    example, response, metadata = parsed.get("example"), parsed.get("response"), parsed.get("metadata")
    if not isinstance(example, dict):
        return '"example" must be an object.'
    # ProtoJSON may leave an empty message out, and a model can answer with nothing.
    if response is None:
        response = {}
    if not isinstance(response, dict):
        return '"response" must be an object.'
    if not isinstance(metadata, dict):
        metadata = {}
    step = _digits(metadata.get("step"))
    job = _digits(metadata.get("tuningJobId", metadata.get("tuning_job_id")))
    return RewardRequest(example, response, RewardContext(None if step is None else int(step), job))


def _digits(value: object) -> str | None:
    text = str(value)
    return text if text.isascii() and text.isdigit() and len(text) <= 20 else None
