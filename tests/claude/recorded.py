"""Model-written sessions: each reply was written from nothing but the prompt before it.

`python tests/claude/recorded.py NAME` replays one, and prints the first prompt with no reply yet.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

sys.path.insert(0, str(Path(__file__).parents[1]))

import nbpilot_client
from support.claude import standing_in
from support.standin import StandIn, call

SESSIONS = Path(__file__).parent / "sessions"
AMES = Path(__file__).parents[2] / "examples" / "ames" / "housing.csv"


def shop(folder):
    """Orders, some by customers who are not on file, and the customers' regions."""
    random = np.random.default_rng(0)
    customers = pd.DataFrame({"customer_id": [f"C{n:03}" for n in range(60)]})
    customers["region"] = random.choice(["North", "South", "West"], 60)
    orders = pd.DataFrame({"order_id": range(1, 401)})
    orders["customer_id"] = [f"C{n:03}" for n in random.integers(0, 63, 400)]
    orders["amount"] = random.gamma(2, 40, 400).round(2)
    orders["status"] = random.choice(["paid", "refunded"], 400, p=[0.9, 0.1])
    orders.to_csv(folder / "orders.csv", index=False)
    customers.to_csv(folder / "customers.csv", index=False)
    return [folder / "orders.csv", folder / "customers.csv"]


def replay(name, folder):
    session = tomli.loads((SESSIONS / f"{name}.toml").read_text(encoding="utf-8"))
    script = [call(**reply) for reply in session.get("reply", [])]
    data = shop(folder) if session["data"] == "shop" else AMES
    with standing_in(StandIn(*script)) as model:
        return nbpilot_client.run(session["problem"], data, out=folder / "run"), model


if __name__ == "__main__":
    result, model = replay(sys.argv[1], Path(tempfile.mkdtemp()))
    print(model.prompt(-1) if result.status == "failed" else json.dumps(result.wire(), indent=1))
    print(f"{result.message}\n{result.folder}: about {model.tokens(-1)} tokens", file=sys.stderr)
