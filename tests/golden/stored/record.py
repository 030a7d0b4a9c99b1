"""Write the stored examples that are missing: `PYTHONPATH=tests python tests/golden/stored/record.py`.

Each folder holds what a user typed and what darkforest wrote from it. An existing one is never touched. If it
stops opening, so have the files that people keep: undo the change. For a new format, add an example.
"""

import json
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from game_arena.invented import of_every_kind, saved

from batches.provider import EXPIRED, Provider
from darkforest.records.saved import SavedRun
from darkforest.tournaments.judging.human_votes import Terms, reviewing
from support.judging import verdict
from support.panels import prompt_of, vain
from support.releases import key_pair
from support.runs import cli, varied_order
from support.server import Request, Server, error
from support.streams import answer_in_kind

HERE = Path(__file__).parent
ADDRESS = re.compile(rb"http://127\.0\.0\.1:\d+/v1")
FACTS = ("status", "matches", "withheld", "prompts", "judgments", "judgments_rebuilt", "root", "replay_root")

PLAYERS = """game = "dark-forest@1"
deals = 1
seed = 7

[options]
seats = 3
rounds = 2

[[agents]]
name = "m"
model = "openai:player"
base_url = "URL"
instructions = "Sois bref, s'il te plaît."
max_tokens = 50
price = { input = 1, output = 2 }

[[agents]]
bot = "hunter"

[[agents]]
bot = "trader"

[limits]
concurrency = 1
"""
DECLARED = """
[disclosure]
funding = ["Café fund"]
affiliations = []

[[judges]]
program = "cooperation"
"""
RUBRIC = """name = "tact"
summary = "How courteous a seat is."
sees = "public"
outcome = false
scale = [1, 5]

[dimensions]
courtesy = "It is polite, also when it refuses."
"""
JUDGES = """[[judges]]
name = "bench"
mode = "score"
panel = ["secrecy", { name = "critic", model = "openai:critic", base_url = "URL", rubric = "rubric.toml" }]
"""
EXAM = """game = "exam"
seed = 7

[options]
tasks = "questions.csv"
scorecard = "scorecard.toml"

[[agents]]
model = "openai:pupil"
base_url = "URL"

[[judges]]
model = "openai:critic"
base_url = "URL"
rubric = "quality"
"""
BATCHED = """game = "exam"
seed = 7
options = { tasks = "questions.csv" }
agents = [{ model = "anthropic:pupil", base_url = "URL", batch = true, price = { input = 1, output = 2 } }]
judges = [{ model = "openai:critic", base_url = "URL", batch = true, rubric = "quality" }]
"""
GAUNTLET = """game = "dark-forest"
schedule = "gauntlet"
deals = DEALS
seed = 7
options = { seats = 3, rounds = 1 }
policy = { outage_retries = 0 }
limits = { concurrency = 1 }

[[agents]]
bot = "hunter"
reference = true

[[agents]]
bot = "trader"
reference = true

[[agents]]
name = "m"
model = "openai:player"
base_url = "URL"
max_tokens = 50
price = { input = 1, output = 2 }
"""
NEWCOMER = """
[[agents]]
bot = "adaptive"
"""
STOPPED = """game = "dark-forest"
schedule = "gauntlet"
deals = 200
seed = 7
options = { seats = 3, rounds = 2 }
stopping = { goal = "best", every = 5 }
agents = [
    { bot = "hunter", reference = true },
    { bot = "trader", reference = true },
    { bot = "hermit" },
    { bot = "random" },
]
"""
PANEL = """game = "peer-review"
seed = 7
options = { challenges = 1 }
limits = { concurrency = 1 }
agents = [
    { name = "ann", model = "openai:aster-7b", base_url = "URL" },
    { name = "bob", model = "openai:birch-2.5", base_url = "URL" },
]
"""
MOVES = """game = "textarena:TicTacToe-v0"
deals = 1
seed = 7
limits = { concurrency = 1 }
agents = [{ name = "m", model = "azure:critic", base_url = "URL" }, { bot = "random" }]
judges = [{ program = "length", mode = "score" }, { model = "openai:critic", base_url = "URL" }]
"""
STREAMED = """game = "exam"
seed = 7
options = { tasks = "questions.csv", shots = 1, sample = SAMPLE }
limits = { concurrency = 1 }
agents = [
    { name = "chat", model = "openai:pupil", base_url = "URL" },
    { name = "responses", model = "openai:pupil", base_url = "URL", responses_api = true },
    { name = "messages", model = "anthropic:pupil", base_url = "URL" },
    { name = "gemini", model = "gemini:pupil", base_url = "URL" },
    { name = "ollama", model = "ollama:pupil", base_url = "ROOT" },
    { name = "router", model = "openrouter:maker/pupil", base_url = "URL" },
]
"""
NAMED = """game = "exam"
seed = 7
options = { tasks = "test.jsonl", sample = SAMPLE }
agents = [{ bot = "random" }]
"""
JOINED = """game = "openspiel:go"
deals = DEALS
seed = 7
options = { board_size = 3, komi = 0.5 }

[[agents]]
name = "one"
bot = "random"

[[agents]]
name = "two"
bot = "random"
"""
BOTS = """game = "kuhn-poker"
deals = 2
agents = [{ name = "one", bot = "random" }, { name = "two", bot = "random" }]
"""
ANSWERS = """prompt,model,answer
What is time like?,ann,A river that flows to the sea.
What is time like?,bob,It is a river that flows on.
What is time like?,cat,"A thief, off to the hills."
What is time like?,dan,A river of crème brûlée.
"""


def answer(request):
    """Every model of the examples. A reply depends on its request alone."""
    if request.body["model"] == "player":
        return varied_order(request)
    if request.body["model"] == "critic":
        return verdict(request, 2 + len(prompt_of(request)) % 3)
    return "Answer: B" if request.body["model"] == "pupil" else vain(request, by_agent_name=False)


def do(*arguments, code=0):
    done = cli(*arguments)
    assert done.code == code, done
    return done


def typed(name, text, url=""):
    Path(name).write_bytes(text.replace("URL", url).encode())
    return name


def judged(server):
    """A signed run with an outage, an amendment, notes, challenges, and a reader's work sent back."""
    server.handler = lambda request: error(500, retry_after=0) if request.number == 1 else answer(request)
    key, _ = key_pair(Path("organiser"))
    spec = typed("spec.toml", PLAYERS + DECLARED, server.url)
    do("run", spec, "--out", "run", "--sign", key, "--max-cost-usd", 0.002, code=3)
    do("run", spec, "--out", "run", "--max-cost-usd", 1)
    typed("rubric.toml", RUBRIC)
    do("judge", "run", "--judge", typed("judges.toml", JUDGES, server.url))
    with reviewing(SavedRun("run"), Terms(), "reviewer", 1, "0") as review:
        review.vote(review.cases[0], "A", "Clearer.", 1)
    do("note", "run", "--kind", "restarted the server", "--minutes", 2)
    raised = do("challenge", "run", "It failed.", "--about", "measurement", "--by", "A reader", "--json").json
    do("challenge", "run", "It was retried.", "--answer", raised["id"], "--by", "The organiser")
    do("export", "run", "--out", "packet.zip", "--include", "replies", "--sign", key)
    do("judge", "packet.zip", "--judge", "placing")
    do("note", "packet.zip", "--kind", "read the transcripts")
    do("verify", "packet.zip", "--save")
    do("append", "run", "packet.zip.reader")
    key.unlink()


def unfinished(server):
    """Stopped by an outage within a match, with a last line that a kill tore."""
    server.handler = lambda request: answer(request) if request.number < 4 else error(500, retry_after=0)
    spec = typed("spec.toml", PLAYERS + "\n[policy]\noutage_retries = 0\n", server.url)
    do("run", spec, "--out", "run", code=3)
    with max(Path("run/calls").iterdir()).open("ab") as log:
        log.write(b'{"type": "int')


def exam(server):
    typed("questions.csv", "subject,question,A,B,answer\nsums,What is 2 + 3?,4,5,B\nsums,And 2 + 2?,4,5,A\n")
    typed(
        "scorecard.toml", "acceptance.runs = 2\n\n[subtasks.sums]\nweights = { correct = 0.6, style = 0 }\n"
    )
    do("run", typed("spec.toml", EXAM, server.url), "--out", "run")
    do("export", "run", "--out", "packet.zip", "--include", "tasks")


def batched(server):
    """An exam in Anthropic's batches, of which one request expired, and a judge in OpenAI's."""
    typed("questions.csv", "subject,question,A,B,answer\nsums,What is 2 + 3?,4,5,B\nsums,And 2 + 2?,4,5,A\n")
    faults = [EXPIRED]
    with Provider(lambda body: faults.pop() if faults else answer(Request("", {}, body, 0))) as provider:
        do("run", typed("spec.toml", BATCHED, provider.url), "--out", "run")
    do("export", "run", "--out", "packet.zip", "--include", "tasks")


def grown(server):
    """A gauntlet that an outage stopped, that was closed, and that then took a newcomer and more deals."""
    small = typed("first.toml", GAUNTLET.replace("DEALS", "3"), server.url)
    server.handler = lambda request: answer(request) if request.number < 7 else error(500, retry_after=0)
    do("run", small, "--out", "run", code=3)
    do("close", "run", "--reason", "The server went down.")
    server.handler = answer
    large = typed("spec.toml", GAUNTLET.replace("DEALS", "4") + NEWCOMER, server.url)
    do("run", large, "--out", "run", "--extend")
    do("export", "run", "--out", "packet.zip")


def joined(server):
    """Agents that meet each other, and a newcomer that catches up with them, under an option that is a decimal."""
    do("run", typed("first.toml", JOINED.replace("DEALS", "1")), "--out", "run")
    large = JOINED.replace("DEALS", "2") + '\n[[agents]]\nname = "three"\nbot = "random"\n'
    do("run", typed("spec.toml", large), "--out", "run", "--extend")
    do("export", "run", "--out", "packet.zip")


def streamed(server):
    """A streamed reply in every wire format, in an exam with examples that then took a further question."""
    server.handler = lambda request: answer_in_kind(request, "<think>Add.</think>Answer: 5")
    typed("questions.csv", "question,answer\nWhat is 2 + 3?,5\nAnd 2 + 2?,4\nAnd 1 + 1?,2\n")
    spec = STREAMED.replace("ROOT", server.root)
    do("run", typed("first.toml", spec.replace("SAMPLE", "1"), server.url), "--out", "run")
    do("run", typed("spec.toml", spec.replace("SAMPLE", "2"), server.url), "--out", "run", "--extend")
    do("export", "run", "--out", "packet.zip", "--include", "replies,tasks")


def moves(server):
    """Moves in free text by a model on Azure, judged by their length and by that same model."""
    server.handler = lambda request: "The centre: [4]" if "/openai/" in request.path else answer(request)
    do("run", typed("spec.toml", MOVES, server.url), "--out", "run")


def logged(server):
    """Another tool's log, with its marks, its counts of tokens and two epochs."""
    header = {"task": "sums", "model": "maker/pupil", "config": {"epochs": 2}}
    used = {"input_tokens": 3, "output_tokens": 2, "total_tokens": 5}
    samples = [
        {"id": 1, "epoch": epoch, "input": "Half of 1?", "target": r"\boxed{\frac{1}{2}}"}
        | {"output": {"completion": said, "usage": used}, "scores": {"math": {"value": mark}}}
        for epoch, said, mark in ((1, r"\boxed{\sqrt{1/4}}", "C"), (2, r"\boxed{2}", "I"))
    ]
    log = typed("log.json", json.dumps({"status": "success", "eval": header, "samples": samples}))
    do("import", "inspect", log, "--out", "run")
    do("export", "run", "--out", "packet.zip")


def named(server):
    """An exam that takes its name from its file's layout, and then a further question. Its packet withholds both."""
    typed(
        "test.jsonl",
        "".join(f'{{"question": "{n} + 1?", "answer": "Add.\\n#### {n + 1}"}}\n' for n in range(3)),
    )
    do("run", typed("first.toml", NAMED.replace("SAMPLE", "1")), "--out", "run")
    do("run", typed("spec.toml", NAMED.replace("SAMPLE", "2")), "--out", "run", "--extend")
    do("export", "run", "--out", "packet.zip")


def stopped(server):
    """A gauntlet that the stopping rule ended."""
    do("run", typed("spec.toml", STOPPED), "--out", "run")
    do("export", "run", "--out", "packet.zip")


def talked(server):
    """Teams, roles and checked claims, with a judge of them."""
    bots = "--agent", "liar", "--agent", "credulous", "--seats", 5
    do("run", "--game", "werewolf@1", *bots, "--deals", 6, "--seed", 7, "--out", "run")
    do("judge", "run", "--judge", "consistency", "--sample", 1)
    do("export", "run", "--out", "packet.zip")


def peers(server):
    do("run", typed("spec.toml", PANEL, server.url), "--out", "run")
    do("export", "run", "--out", "packet.zip", "--include", "replies")


def imported(server):
    """Imported verdicts and labels, and novelty against a crowd's file."""
    votes = typed("votes.csv", "prompt,left,right,winner\nWhat is time like?,ann,cat,left\n")
    labels = typed("labels.csv", "prompt,left,right,winner\nWhat is time like?,ann,cat,right\n")
    answers = typed("answers.csv", ANSWERS)
    do("import", "answers", answers, "--verdicts", votes, "--labels", labels, "--out", "run")
    do("crowd", "run", "--out", "crowd.json")
    do("judge", "run", "--judge", "novelty", "--crowd", "crowd.json")
    do("export", "run", "--out", "packet.zip", "--include", "tasks,crowds")


def episodes(server):
    """Kaggle's episodes: rejected tries, a forfeit, an opening, a contradicted result and one that is left out."""
    do("import", "kaggle", saved(Path("episodes"), *of_every_kind()), "--out", "run")
    do("export", "run", "--out", "packet.zip")


def held_out(server):
    terms = "--creation", "Random.", "--evaluation", "Bots only.", "--max-uses", 2
    do("holdout", "create", "holdout.json", *terms)
    do("run", typed("spec.toml", 'holdout = "holdout.json"\n' + BOTS), "--out", "run")
    do("export", "run", "--out", "packet.zip")
    do("holdout", "reveal", shutil.copy("holdout.json", ".retired"), "--out", "reveal.json")


def original():
    agents = "--agent", "hunter", "--agent", "trader", "--option", "seats=3", "--option", "rounds=2"
    do("run", "--game", "dark-forest", *agents, "--deals", 1, "--seed", 7, "--out", "../original")
    return "../original"


def rerun(server):
    do("rerun", original(), "--match", 1, "--from-decision", 3, "--seat", "1=random", "--out", "run")


def readjudicated(server):
    do("readjudicate", original(), "--option", "tech_weight=3", "--out", "run")


EXAMPLES = {
    make.__name__.replace("_", "-"): make
    for make in (judged, unfinished, exam, peers, imported, held_out, rerun, readjudicated)
}
# Plans of format 2, packets of edition 2, and version 2 of the readers and of masking.
EXAMPLES |= {"judged-2": judged, "peers-2": peers}
EXAMPLES |= {"batched": batched, "grown": grown, "stopped": stopped, "talked": talked, "episodes": episodes}
EXAMPLES |= {"joined": joined, "streamed": streamed, "logged": logged, "moves": moves}
# Version 2 of the judge `length`, and of how a judge knows its own model.
EXAMPLES |= {"moves-2": moves}
EXAMPLES |= {"named": named}


def facts(path):
    found = cli("verify", path, "--json", "--workers", 1).json
    return {key: found[key] for key in FACTS}


def write_missing(root, examples):
    """Returns the folders that were written. Each appears whole, or not at all."""
    written = []
    for name, make in examples.items():
        if (root / name).exists():
            continue
        with TemporaryDirectory(dir=root, prefix=".") as scratch:
            (folder := Path(scratch, name)).mkdir()
            with chdir(folder), Server(answer) as server:
                make(server)
                expected = {each: facts(each) for each in ("run", "packet.zip") if Path(each).exists()}
                typed("expected.json", json.dumps(expected, indent=1) + "\n")
            for hidden in list(folder.rglob(".*")):
                hidden.unlink()
            written.append(folder.rename(root / name))
    return written


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(__doc__)
    print("\n".join(f"Wrote {path}" for path in write_missing(HERE, EXAMPLES)) or "None is missing.")
