"""What Google's Functions Framework loads. The user's code runs only in the workers."""

from __future__ import annotations

import json
import math
import os
from pathlib import Path

from flask import Request, Response
from rlft_answers import Answer, Answers, refusal
from rlft_pool import Pool

ROOT = Path(__file__).resolve().parent
INDEX = json.loads((ROOT / "rlft.json").read_text("utf-8"))


def setting(name: str) -> float:
    variable = INDEX["variables"][name]
    written = os.environ.get(variable) or INDEX["defaults"][name]
    signed = name == "failureReward"
    try:
        value = float(written)
    except ValueError:
        value = math.nan
    if math.isfinite(value) and (signed or value > 0):
        return value
    raise SystemExit(f"{name} ({variable}) is {written}. Set it to a number{'' if signed else ' above 0'}.")


if os.environ.get("DEBUG", "").lower() in ("1", "true", "t", "yes", "y", "on"):
    raise SystemExit("DEBUG makes the Functions Framework start its development server. Rename the variable.")

# The framework reads these after loading this file. One server with a thread for each call bounds the pool.
os.environ.update(WORKERS="1", THREADS=str(math.ceil(setting("concurrency"))))

POOL = Pool(
    str(ROOT / INDEX["entry"]),
    str(ROOT / INDEX["folder"]),
    setting("timeoutSeconds"),
    setting("deadlineSeconds"),
)
ANSWERS = Answers(INDEX, setting("failureReward"), os.environ.get(INDEX["variables"]["logText"]) == "true")
POOL.check_load()


def answer(request: Request) -> Answer:
    if request.method != "POST":
        return refusal(405, "A reward is requested with POST.")
    body = request.get_data()
    if len(body) > INDEX["maxBodyBytes"]:
        return refusal(413, f"The body is larger than {INDEX['maxBodyBytes']} bytes.")
    return ANSWERS.to(POOL.run(body), body)


def reward(request: Request) -> Response:
    status, content = answer(request)
    headers = {"Allow": "POST"} if status == 405 else None
    return Response(json.dumps(content).encode(), status, headers, content_type="application/json")
