"""Reserve and commit over HTTP, with the standard library alone."""
import json
import os
import uuid
from urllib.request import Request, urlopen


def post(path: str, body: dict) -> dict:
    headers = {"Authorization": f"Bearer {os.environ['METERLINE_API_KEY']}", "Content-Type": "application/json"}
    with urlopen(Request(os.environ["METERLINE_URL"] + path, json.dumps(body).encode(), headers), timeout=30) as answer:
        return json.load(answer)


reservation = str(uuid.uuid4())
path = f"/reservations/{reservation}"
held = post("/reservations", {"id": reservation, "customer": "globex", "buckets": [{"meter": "output_tokens", "estimate": 4000}]})
if held["outcome"] != "allowed":
    raise SystemExit(f"refused: {held['reason']}")
try:
    used = 2000  # the costly work
except Exception:
    post(f"{path}/release", {})
    raise
print(post(f"{path}/commit", {"actuals": {"output_tokens": used}})["status"])
