"""Write the stored packets that are missing: `PYTHONPATH=tests python tests/golden/packets/record.py`.

Existing ones are never touched. If one stops verifying, so have those that people published: undo the change,
or make it in a new edition, rule version or field.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from darkforest.packets import export
from darkforest.packets.summary import EDITIONS
from darkforest.records.saved import SavedRun
from darkforest.tournaments import judge, run
from darkforest.tournaments.judging.human_votes import Terms, reviewing
from growth.specs import gauntlet as gauntlet_spec
from support.judging import model_judge, verdict
from support.runs import GROW, bot_spec, cli, model_spec
from support.server import Server, error

HERE = Path(__file__).parent


def judged(out):
    def answer(request):
        if request.body["model"] == "judge-model":
            return verdict(request, 3)
        return error(500, retry_after=0) if request.number < 2 else GROW

    with Server(answer) as server:
        spec = model_spec(server.url, deals=3, rounds=1, seed=None, limits={"concurrency": 1})
        spec |= {"policy": {"outage_retries": 1}, "disclosure": {"funding": ["OpenAI", "Café *fund*"]}}
        spec["agents"][0]["model"] = "openai:gpt-test"
        run(spec, out), run(spec, out)
        judge(out, [model_judge(server.url, rubric="negotiation", mode="score"), "cooperation"])
    with reviewing(SavedRun(out), Terms(), "reviewer", 2, "0") as review:
        for case in review.cases:
            review.vote(case, "A", "Clearer.", 1)
    cli("note", out, "--kind", "restarted the server", "--minutes", 2)
    cli("challenge", out, "The server failed.", "--about", "measurement", "--by", "A reader")
    return {"include": ["replies"], "withhold": ["match:8"]}


def rerun(out):
    cli("rerun", run(bot_spec(), out.with_name("original")).out, "--match", 1, "--out", out)
    return {}


def gauntlet(out):
    run(gauntlet_spec("adaptive", "random", deals=2, rounds=2), out)
    judge(out, ["placing", {"program": "placing", "mode": "pair"}])
    return {}


if __name__ == "__main__":
    for play in (judged, rerun, gauntlet):
        if not (file := HERE / f"{play.__name__}-{max(EDITIONS)}.zip").exists():
            with TemporaryDirectory() as place:
                export(Path(place, "run"), file, **play(Path(place, "run")))
