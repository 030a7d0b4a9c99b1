"""Sort episodes by game and options, and write a run for each kind. An episode that gives no match is reported."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from blake3 import blake3

from ....engine import InputError
from ....engine.activity import counted
from ....games.episodes import contradiction_words, recorded_result
from ....games.libraries import in_units
from ....games.openspiel.recorded import EpisodeTask
from ....records.origins import Import, Unplayable
from ....replays import commitments, disk
from ....replays.clutter import is_clutter
from ....replays.folder import RunFolder
from ..results import EpisodeRun, ImportedEpisode, ImportedEpisodes, LeftOut
from ..source import Source
from ..writing import drafting
from .episodes import Episode, NotImported, read_episode
from .history import History, history_of
from .matches import Playable, write_episodes
from .settings import Setting, setting_of

FORMAT = "kaggle"
MAX_EPISODES = 50_000
MAX_CHARACTERS = 1_000_000_000  # of reasoning, replies and prompts, which are held until they are written
MAX_TRY = 5_000_000  # characters, which fit a line of the call log whatever they are

_SUFFIXES = (".json", ".json.gz")
_NO_FORFEIT_RULE = (
    "ended in a forfeit, for which this game's rules give no result. The match is kept, but not scored."
)


@dataclass
class _Group:
    """The episodes of one run."""

    setting: Setting
    episodes: list[Playable] = field(default_factory=list[Playable])
    left_out: Counter[Unplayable] = field(default_factory=Counter[Unplayable])
    digests: list[bytes] = field(
        default_factory=list[bytes]
    )  # of the files, whether they gave a match or not


class _Reader:
    def __init__(self) -> None:
        self.groups: dict[str, _Group] = {}
        self.left_out: list[LeftOut] = []
        self.source = Source()  # for its warnings
        self._seen: dict[str, Playable] = {}  # by the digest of an episode's play
        self._ids: dict[str, Path] = {}
        self._characters = 0

    def add(self, file: Path) -> None:
        group = None
        try:
            episode = read_episode(file)
            setting = setting_of(episode.contents)
            group = self.groups.setdefault(setting.key, _Group(setting))
            group.digests.append(episode.digest)
            group.episodes.append(self._playable(episode, setting))
        except NotImported as why:
            self.left_out.append(LeftOut(file, why.reason, str(why)))
            if group and why.reason != "duplicate" and why.reason != "unsupported":
                group.left_out[why.reason] += 1

    def _playable(self, episode: Episode, setting: Setting) -> Playable:
        file, named = episode.path, episode.names(setting.seats)
        names = named or [f"player {seat}" for seat in range(setting.seats)]
        history = history_of(episode, setting)
        task = _task(episode, setting, names, history)
        playable = Playable(file, names, task, history)
        if (first := self._seen.setdefault(task["episode"], playable)) is not playable:
            but = "" if first.task == task else ", but records other rewards"
            raise NotImported("duplicate", f"it is the same episode as {first.file}{but}.")
        self._check_size(file, history)
        if episode.id and self._ids.setdefault(episode.id, file) != file:
            history.warnings.append(
                "has the id of an earlier episode, but other players or moves. Both count."
            )
        if not named:
            history.warnings.append(
                "names no players, so they are named after their seats. Set info.TeamNames."
            )
        for warning in [*history.warnings, *([_NO_FORFEIT_RULE] if "abandoned" in task else [])]:
            self.source.warn(file, warning)
        return playable

    def _check_size(self, file: Path, history: History) -> None:
        sizes = [attempt.size for move in history.moves() for attempt in move.tries]
        self._characters += sum(sizes)
        if max(sizes, default=0) > MAX_TRY:
            raise InputError(
                f"{file}: a prompt with its reply is over the limit of {MAX_TRY:,} characters. Shorten or remove it."
            )
        if self._characters > MAX_CHARACTERS:
            raise InputError(
                f"{file}: with it, the prompts and replies are over the limit of {MAX_CHARACTERS:,} characters. "
                "Import the episodes in parts, and report those runs together."
            )


def import_episodes(path: Path, out: Path) -> ImportedEpisodes:
    """`out` is the run, or the folder of the runs if there are several. Raises InputError."""
    reader = _Reader()
    for file in counted(_files(path), "Reading", "episodes"):
        reader.add(file)
    groups = [group for group in reader.groups.values() if group.episodes]
    if not groups:
        lines = [f"{each.file}: {each.message}" for each in reader.left_out]
        more = [f"So it is with {len(lines) - 10:,} more."] if len(lines) > 10 else []
        raise InputError(
            "\n".join([*lines[:10], *more, "No episode can be scored, so nothing was imported."])
        )
    runs: list[EpisodeRun] = []
    episodes: list[ImportedEpisode] = []
    with drafting(out, path) as place:
        for name, group in zip(_folder_names(groups), groups, strict=True):
            (place / name).mkdir(exist_ok=True)
            run, own = _write(group, RunFolder(place / name), out / name, reader.source)
            runs.append(run)
            episodes += own
    for each in reader.left_out:
        reader.source.warn(each.file, f"left out: {each.message}")
    moves = [move for group in groups for each in group.episodes for move in each.history.moves()]
    return ImportedEpisodes(
        out=out,
        format=FORMAT,
        root=runs[0].root if len(runs) == 1 else None,
        matches=len(episodes),
        prompts=0,
        models=sorted({name for episode in episodes for name in episode.seats}),
        empty_answers=0,
        failed_answers=sum(len(move.tries) - (move.action is not None) for move in moves),
        scored=sum(episode.scores is not None for episode in episodes),
        correct=0,
        unanswered=0,
        judges=[],
        warnings=reader.source.warnings(),
        runs=runs,
        episodes=episodes,
        contradicted=sum(run.contradicted for run in runs),
        left_out=reader.left_out,
    )


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.name.lower().endswith(_SUFFIXES)
        and not any(part.startswith(".") or is_clutter(part) for part in file.relative_to(path).parts)
        and file.is_file()
    )
    if not files:
        raise InputError(f"{path}: holds no .json or .json.gz file. Give an episode, or a folder of them.")
    if len(files) > MAX_EPISODES:
        raise InputError(
            f"{path}: holds over {MAX_EPISODES:,} episodes, which is the limit. Import it in parts."
        )
    return files


def _task(episode: Episode, setting: Setting, names: list[str], history: History) -> EpisodeTask:
    moves = [move.action for move in history.moves()]
    # Two episodes may well have the same players and moves, so the id counts too.
    play = [setting.entry.name, setting.options, history.chance, history.opening, moves]
    digest = commitments.digest([episode.id, names, *play])
    rewards = [None if reward is None else in_units(reward) for reward in episode.rewards(setting.seats)]
    task: EpisodeTask = {"id": episode.id or digest[:12], "episode": digest, "rewards": rewards}
    if history.chance:
        task["chance"] = history.chance
    if history.opening:
        task["opening"] = history.opening
    if history.forfeited and not setting.entry.can_forfeit:
        task["abandoned"] = True
    return task


def _folder_names(groups: list[_Group]) -> Iterator[str]:
    """Under `out`. A game's second set of options gets a number, as in `go-2`."""
    seen = Counter[str]()
    for name in (group.setting.entry.name for group in groups):
        seen[name] += 1
        yield "" if len(groups) == 1 else name if seen[name] == 1 else f"{name}-{seen[name]}"


def _write(
    group: _Group, draft: RunFolder, out: Path, source: Source
) -> tuple[EpisodeRun, list[ImportedEpisode]]:
    origin = Import(
        format=FORMAT, source=blake3(b"".join(group.digests)).hexdigest(), left_out=dict(group.left_out)
    )
    results = write_episodes(draft, origin, group.setting, group.episodes)
    episodes: list[ImportedEpisode] = []
    for episode, (header, outcome) in zip(group.episodes, results, strict=True):
        recorded = recorded_result(header, outcome)
        assert recorded is not None
        if recorded.contradicted:
            words = contradiction_words(recorded.points, outcome.points)
            source.warn(episode.file, f"CONTRADICTED: {words}. Match {header.match} is scored by the rules.")
        episodes.append(
            ImportedEpisode(
                file=episode.file,
                id=recorded.id,
                run=out,
                match=header.match,
                seats=episode.names,
                scores=list(outcome.points) if outcome.scored else None,
                recorded=recorded.points,
                forfeited=episode.history.forfeited,
                contradicted=recorded.contradicted,
            )
        )
    run = EpisodeRun(
        out=out,
        root=disk.read_json(draft.manifest)["root"],
        game=group.setting.game.id,
        options={"seats": group.setting.seats, **group.setting.options},
        matches=len(episodes),
        forfeits=sum(bool(episode.forfeited) for episode in episodes),
        contradicted=sum(episode.contradicted for episode in episodes),
    )
    return run, episodes
