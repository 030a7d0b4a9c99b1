"""Small sweeps, and packets of several runs forged with every hash recomputed."""

import json

from darkforest.packets.collection_format import CollectionManifest, readme
from darkforest.packets.manifest import files_in
from darkforest.records.collections import joint_root, read_sweep
from support.runs import bot_spec

NAMES = ["strike_cost-5", "strike_cost-60"]


def swept(spec=None, **values):
    """Without a seed. By default two runs of bots, each of two deals in three rotations."""
    spec = spec or bot_spec("hunter", "trader", "hermit", deals=2, rounds=2)
    return {key: value for key, value in spec.items() if key != "seed"} | {
        "sweep": values or {"strike_cost": [5, 60]}
    }


def reseal(folder):
    """Make the manifest, its roots and the README fit whatever runs and files the folder now has."""
    data = json.loads((folder / "packet.json").read_bytes())
    del data["packet_root"]
    data["runs"] = [run for run in data["runs"] if (folder / run["name"]).exists()]
    for run in data["runs"]:
        own = json.loads((folder / run["name"] / "packet.json").read_bytes())
        run |= {"root": own["root"], "packet_root": own["packet_root"]}
    sweep = read_sweep(folder) if (folder / "sweep.json").exists() else None
    data["root"] = joint_root(sweep, [run["root"] for run in data["runs"]])
    (folder / "README.md").write_bytes(readme(CollectionManifest(**data), sweep is not None))
    manifest = CollectionManifest(**data | {"files": files_in(folder)})
    (folder / "packet.json").write_bytes(json.dumps(manifest.stored()).encode())
