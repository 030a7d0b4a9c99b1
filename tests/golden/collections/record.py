"""Write the examples of a sweep and of a packet of several runs that are missing. None is ever overwritten.

PYTHONPATH=tests python tests/golden/collections/record.py
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import darkforest
from support.releases import key_pair
from sweeps.specs import swept

HERE = Path(__file__).parent
FACTS = ("status", "matches", "withheld", "root", "replay_root", "packet_root", "plan_signature", "signature")


def facts(path):
    return {key: value for key, value in vars(darkforest.verify(path)).items() if key in FACTS}


def sweep(path, key):
    darkforest.run(swept(), path, sign=key)
    for hidden in list(path.rglob(".*")):
        hidden.unlink()


def packet(path, key):
    darkforest.export(HERE / "sweep", path, withhold=["strike_cost-5/match:0"], sign=key)


EXAMPLES = {"sweep": sweep, "packet.zip": packet}

if __name__ == "__main__":
    for name, make in EXAMPLES.items():
        if not (path := HERE / name).exists():
            with TemporaryDirectory() as scratch:
                make(path, key_pair(Path(scratch, "key"))[0])
            (HERE / f"{name}.expected.json").write_bytes(json.dumps(facts(path), indent=1).encode() + b"\n")
            print(f"Wrote {path}")
