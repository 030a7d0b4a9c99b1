"""Turn descriptions of judges into judges for one run, and find what would stop them before anything is paid."""

from collections.abc import Callable, Iterable

from ...engine import InputError
from ...games.plugins import error_words
from ...judges.base import NamedJudge
from ...judges.items import Mode
from ...judges.kinds import wrapper_of
from ...judges.model import ModelBacked, ModelJudge
from ...judges.panel import Panel
from ...judges.program import Judge, ProgramJudge
from ...judges.registry import find_program
from ...judges.settings import (
    JudgeSpec,
    ModelJudgeSpec,
    PanelSpec,
    PeerSpec,
    ProgramJudgeSpec,
    ReviewerSpec,
    find_rubric,
)
from ...providers.errors import SetupError
from ...providers.preflight import check_settings, preflight
from ...providers.prices import check_budget
from ...providers.settings import Limits
from ...records.crowdfile import NoveltySpec
from ...records.spec import ImportedAgent, ModelAgent, Spec
from ...workers.background import run_in_background
from .defaults import OFFLINE, JudgeDefaults
from .peer_setup import ReviewerBuilder, has_questions

Label = Callable[[str], str]  # from a judge's name to the one that it is stored under


def models_of(spec: Spec) -> dict[str, str | None]:
    """Each contestant's model. Imported answers go by their model's name."""
    models: dict[str, str | None] = dict.fromkeys(agent.name for agent in spec.agents)
    for agent in spec.agents:
        if isinstance(agent, ModelAgent):
            models[agent.name] = agent.model
        elif isinstance(agent, ImportedAgent):
            models[agent.name] = agent.name
    return models


def build_judges(
    judges: Iterable[JudgeSpec | Judge],
    spec: Spec,
    label: Label = str,
    is_packet: bool = False,
    defaults: JudgeDefaults = OFFLINE,
) -> list[NamedJudge]:
    """In the order in which they work: a panel after its members. A judge that is named twice is used once."""
    built: dict[str, NamedJudge] = {}
    judges = list(judges)
    outsiders = [each for each in judges if isinstance(each, ReviewerSpec)]
    for given in judges:
        if isinstance(given, PeerSpec | ReviewerSpec):
            peers = ReviewerBuilder(spec, models_of(spec), label, is_packet, defaults)
            found = peers.panel(given, outsiders) if isinstance(given, PeerSpec) else [peers.outsider(given)]
        else:
            found = _build(given, spec, None, label, defaults)
        for judge in found:
            if built.setdefault(judge.info.name, judge).info != judge.info:
                raise InputError(f"two different judges are called {judge.info.name!r}. Give each a name.")
    return list(built.values())


def _build(
    given: ModelJudgeSpec | ProgramJudgeSpec | PanelSpec | Judge,
    spec: Spec,
    mode: Mode | None,
    label: Label,
    defaults: JudgeDefaults,
) -> list[NamedJudge]:
    if isinstance(given, Judge):
        name = type(given).__name__
        program = f"{type(given).__module__}:{name}"
        return [_fitted(wrapper_of(given)(label(name), given.mode, program, given, {}), spec)]
    if isinstance(given, PanelSpec):
        members = [
            judge for member in given.panel for judge in _build(member, spec, given.mode, label, defaults)
        ]
        return [*members, Panel(label(given.name), [member.info for member in members])]
    mode = given.mode or mode
    if isinstance(given, ModelJudgeSpec):
        return [_model(given, spec, mode, label, defaults)]
    return [_program(given, spec, mode, label)]


def _model(
    given: ModelJudgeSpec, spec: Spec, mode: Mode | None, label: Label, defaults: JudgeDefaults
) -> ModelJudge:
    rubric = given.rubric or find_rubric("answers" if has_questions(spec) else "strategy")
    name = label(given.name or _named(f"{given.model[:140]}/{rubric.name}", mode, rubric.mode))
    settings = defaults.filled(name, given)
    return ModelJudge(name, mode or rubric.mode, settings, rubric, models_of(spec), spec.references or ())


def _program(given: ProgramJudgeSpec, spec: Spec, mode: Mode | None, label: Label) -> ProgramJudge:
    kind = find_program(given.program)
    try:
        judge = kind(**given.options | (given.local if isinstance(given, NoveltySpec) else {}))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the judge {given.program!r} cannot start: {error_words(error)}. Check its options."
        ) from None
    wrapper = wrapper_of(judge)
    name = label(given.name or _named(wrapper.usual_name(given.program, judge), mode, kind.mode))
    kept = wrapper.kept_settings(judge)
    return _fitted(wrapper(name, mode or kind.mode, given.program, judge, given.options, **kept), spec)


def _named(name: str, mode: Mode | None, usual: Mode) -> str:
    return name if mode in (None, usual) else f"{name}/{mode}"


def _fitted(judge: ProgramJudge, spec: Spec) -> ProgramJudge:
    judge.fit_to(spec.game, spec.seats, models_of(spec))
    return judge


def check_judges(judges: Iterable[NamedJudge], limits: Limits, reach: bool = True) -> None:
    """Budgets that can be held and, with `reach`, keys and servers that work. No call is paid for."""
    for judge in judges:
        if isinstance(judge, ModelBacked):
            try:
                check_budget(judge.settings, limits)
                check_settings(judge.settings)
                if reach:
                    run_in_background(preflight(judge.settings, limits))
            except SetupError as error:
                raise InputError(f"judge {judge.info.name!r}: {error}") from None


def check_batched_judges(judges: Iterable[NamedJudge], on_cluster: bool) -> None:
    for judge in judges:
        if on_cluster and isinstance(judge, ModelBacked) and judge.settings.batch:
            raise InputError(
                f"judge {judge.info.name!r}: a batch is submitted and collected by one process, so batch "
                "cannot be used with --scheduler. Leave out one of them."
            )
