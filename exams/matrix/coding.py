"""Write, repair and document a function. Expected values come from running the reference solution."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ...games.exam.shapes import Check
from .draws import REDACTED, Draws, bank, show
from .items import Item, constraints

_WORDS = ["a", "to", "fig", "Fig", "owl", "yew", "lazy", "Lazy", "moss", "quiz", "zebra", "violet", "anchor"]
_CODE_FORM = (
    "Reply with the whole function in one Python code block. It must return its result, not print it."
)


def _brackets(draws: Draws) -> str:
    text = ""
    for _ in range(draws.between(1, 5)):
        place = draws.between(0, len(text))
        text = text[:place] + draws.pick(["()", "()", "()", "()", ")(", "("]) + text[place:]
    return text


def _spans(draws: Draws) -> list[list[int]]:
    starts = [draws.between(0, 30) for _ in range(draws.between(2, 4))]
    return [[start, start + draws.between(1, 10)] for start in starts]


# Each kind of argument: how a task describes it, its smallest value, and how to draw one.
_INPUTS: dict[str, tuple[str, object, Callable[[Draws], object]]] = {
    "numbers": ("a list of integers", [], lambda d: [d.between(-5, 7) for _ in range(d.between(1, 8))]),
    "count": ("a positive integer", 1, lambda d: d.between(2, d.pick([30, 400]))),
    "word": ("a string", "", lambda d: "".join(d.pick("aaabbAc") for _ in range(d.between(4, 9)))),
    "text": ("a string", "", lambda d: " ".join(d.pick(_WORDS) for _ in range(d.between(2, 6)))),
    "brackets": ("a string", "", _brackets),
    "spans": ("a list of pairs", [], _spans),
}


@dataclass(frozen=True)
class _Function:
    name: str
    parameters: dict[str, str]  # each with its description
    spec: str
    code: str
    broken: str
    cases: list[tuple[str, object]]  # a call and its value. `broken` fails the first four

    def contract(self) -> str:
        taken = " and ".join(f"`{name}` ({kind})" for name, kind in self.parameters.items())
        return f"`{self.name}({', '.join(self.parameters)})` takes {taken}. It returns {self.spec}."

    def tests(self) -> list[Check]:
        """The first case is left out, because tasks show it."""
        return [
            {"kind": "program", "tests": [f"assert {call} == {value!r}" for call, value in self.cases[1:]]}
        ]


def _runnable(code: str, name: str) -> Callable[..., object]:
    # Only the package's own code from rules/matrix/ comes here, never a user's or a model's.
    names: dict[str, Any] = {}
    exec(code, names)
    return lambda *arguments: names[name](*deepcopy(arguments))


def _function(draws: Draws) -> _Function:
    entry = draws.in_turn(bank("coding")["functions"])
    values = draws.values(entry["spec"])
    name = "redacted" if draws.variant == "redacted" else entry["name"]
    code = show(entry["code"], values).replace(f"def {entry['name']}(", f"def {name}(")
    broken = show(entry["code"].replace(*entry["bug"]), values).replace(
        f"def {entry['name']}(", f"def {name}("
    )
    right, wrong = _runnable(code, name), _runnable(broken, name)
    kinds = [_INPUTS[kind] for kind in entry["inputs"]]
    telling: dict[str, object] = {}
    others: dict[str, object] = {}

    def case(arguments: list[object]) -> tuple[str, object]:
        return f"{name}({', '.join(map(repr, arguments))})", right(*arguments)

    for _ in range(5000):
        arguments = [draw(draws) for _, _, draw in kinds]
        call, value = case(arguments)
        if wrong(*arguments) != value:
            telling[call] = value
        elif [*others.values()].count(value) < 2:  # or a function that always returns 0 might pass
            others[call] = value
        if (len(telling) >= 4 and len(others) >= 5) or (
            len(telling) >= 30 and len({*map(repr, (telling | others).values())}) > 2
        ):
            break
    assert len(telling) >= 4, f"the bug in {entry['name']} does not show with {values}"
    cases = [*telling.items()][: 9 - min(len(others), 5)]
    cases += [*others.items()][: 9 - len(cases)]
    cases.append(case([smallest for _, smallest, _ in kinds]))
    parameters = code[code.index("(") + 1 : code.index(")")].split(", ")
    described = {parameter: kind[0] for parameter, kind in zip(parameters, kinds, strict=True)}
    return _Function(name, described, show(entry["spec"], values), code, broken, cases)


def _block(code: str) -> str:
    return f"```python\n{code}\n```"


def generation(draws: Draws) -> Item:
    function = _function(draws)
    call, value = function.cases[0]
    example = REDACTED if draws.variant == "redacted" else f"`{call}` gives `{value!r}`."
    return Item(
        f"{function.contract()}\nExample: {example}",
        "Write this function.",
        f"{draws.who} was hoping to have something like that by tonight.",
        _CODE_FORM,
        function.tests(),
        _block(function.code),
        _block(function.broken),
    )


def debugging(draws: Draws) -> Item:
    function = _function(draws)
    call, value = function.cases[0]
    report = REDACTED if draws.variant == "redacted" else f"`{call}` should give `{value!r}`, but does not."
    return Item(
        f"{function.contract()}\n{_block(function.broken)}\nBug report: {report}",
        "Fix the bug.",
        "Something feels off here. Could you have a look?",
        _CODE_FORM,
        function.tests(),
        _block(function.code),
        _block(function.broken),
    )


def _literal(value: object) -> str:
    """A pattern for a Python value, with either kind of quotes and any spacing in a list."""
    escaped = re.sub(r"([\[\]().*+?])", r"\\\1", repr(value))
    return escaped.replace("'", "['\"]").replace(", ", ", ?")


def documentation(draws: Draws) -> Item:
    function = _function(draws)
    # An empty value, or one that repeats the argument, could be given without reading the code.
    call, value = max(function.cases, key=lambda case: bool(case[1]) and repr(case[1]) not in case[0])
    other = next(each for _, each in function.cases if each != value)
    arguments = "; ".join(f"{name}, {kind}" for name, kind in function.parameters.items())
    body = f"Args: {arguments}.\nReturns: {function.spec}.\nExample: {call} -> "
    rules = {
        "matches": "(?s)Args:.*Returns:.*Example:",
        "includes": list(function.parameters),
        "max_words": 90,
    }
    return Item(
        _block(function.code),
        "Write this function's docstring.",
        "Nobody can tell what this is for. Help?",
        'Reply in at most 90 words, in three parts: "Args:" naming each parameter, "Returns:", and the line '
        f'"Example: {call} -> VALUE", with the Python value it returns in place of VALUE.',
        [
            constraints(rules),
            {"kind": "pattern", "pattern": f'(?m)(->|\u2192) *[`*]*{_literal(value)}[ `.*"]*$'},
        ],
        f"{body}{value!r}",
        f"{body}{other!r}",
    )
