"""The bot of bot.mjs as a process: one line of JSON in, one line out. Logs go to stderr.

dialeval run suite.yaml --bot-command "python3 bot.py" --out replies.jsonl
"""

import json
import re
import sys
from typing import Any

DEPARTURES = {"B-204": "09:30", "B-317": "17:45"}


def answer(messages: list[dict[str, str]]) -> dict[str, Any]:
    said = messages[-1]["content"]
    found = re.search(r"B-\d+", said)
    if not found:
        return {"response": "Each passenger may bring 2 bags."}

    ref = found.group()
    cancels = "cancel" in said.lower()
    call = {"name": "cancel_booking" if cancels else "find_booking", "arguments": {"ref": ref}}
    if ref not in DEPARTURES:
        return {"response": f"I cannot find booking {ref}.", "tool_calls": [{**call, "error": "not found"}]}
    result = f"Booking {ref} is cancelled." if cancels else f"Booking {ref} leaves at {DEPARTURES[ref]}."
    return {"response": result, "tool_calls": [{**call, "result": result}]}


for line in sys.stdin:
    try:
        reply = answer(json.loads(line)["messages"])
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps(reply), flush=True)
