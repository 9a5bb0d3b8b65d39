"""Runs in Google's code execution sandbox: 1 for a short answer, falling to -1 at 2,000 characters."""

from typing import Any


def evaluate(example: dict[str, Any], response: dict[str, Any]) -> float:
    parts = response.get("parts", [])
    length = sum(len(part.get("text", "")) for part in parts if not part.get("thought"))
    return max(-1.0, 1.0 - length / 1000) if length else -1.0
