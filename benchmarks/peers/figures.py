"""One line of the results, and the Markdown table of them all."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace


@dataclass(frozen=True)
class Figure:
    """A target holds for the ratio of `ours` to `theirs`, or for `ours` where `absolute` is set."""

    work: str
    ours: float
    against: str = ""
    theirs: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    absolute: bool = False
    repeats: tuple[float, ...] = ()  # the `judged` value of each, in rising order

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.theirs else None

    @property
    def judged(self) -> float | None:
        return self.ours if self.absolute else self.ratio

    @property
    def met(self) -> bool | None:
        """None where there is no target."""
        if self.at_least is not None:
            return self.judged is not None and self.judged >= self.at_least
        if self.at_most is not None:
            return self.judged is not None and self.judged <= self.at_most
        return None

    def record(self) -> dict[str, object]:
        return asdict(self) | {"ratio": self.ratio, "met": self.met}

    def cells(self) -> list[str]:
        times = "" if self.absolute else "x"
        bounds = {"at least": self.at_least, "at most": self.at_most}
        return [
            self.work,
            _number(self.ours),
            "" if self.theirs is None else f"{self.against}: {_number(self.theirs)}",
            "" if self.ratio is None else f"{_number(self.ratio)}x",
            "".join(f"{word} {bound:,g}{times}" for word, bound in bounds.items() if bound is not None),
            {True: "met", False: "MISSED", None: ""}[self.met],
            f"{_number(self.repeats[0])} to {_number(self.repeats[-1])}{times}" if self.repeats[1:] else "",
        ]


def median_of(repeats: Sequence[Figure]) -> Figure:
    """One whole repeat, so that both sides of its ratio were measured at the same time. Their number is odd."""
    ordered = sorted(repeats, key=lambda figure: figure.judged or 0)
    values = tuple(figure.judged for figure in ordered if figure.judged is not None)
    return replace(ordered[len(ordered) // 2], repeats=values)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(figures: list[Figure]) -> str:
    lines = [
        ["Work", "darkforest", "Against", "Ratio", "Target", "Result", "Range"],
        *map(Figure.cells, figures),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
