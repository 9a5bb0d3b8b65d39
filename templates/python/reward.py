import re
from typing import Any

from rlft_runtime import response_text


def evaluate(example: dict[str, Any], response: dict[str, Any]) -> float:
    # Only the last answer counts, so that listing many gains nothing.
    answers = re.findall(r"<answer>(\d+)</answer>", response_text(response))
    return 1.0 if answers[-1:] == [example["references"]["answer"]] else -1.0
