"""The viewer. It opens on the list of matches, or on one of them with the list behind it."""

from ...reports.browsing.library import Library
from ...reports.browsing.match_list import Row
from ..look import LIGHT, ForestApp
from .lobby import Lobby


class ViewerApp(ForestApp[None]):
    TITLE = "darkforest"

    def __init__(
        self,
        library: Library,
        first: Row | None = None,
        seat: int | None = None,
        light: bool = False,
        event: int | None = None,
    ) -> None:
        super().__init__()
        self.lobby = Lobby(library)
        self._first, self._seat, self._event = first, seat, event
        if light:
            self.theme = LIGHT.name

    def get_default_screen(self) -> Lobby:
        return self.lobby

    def on_mount(self) -> None:
        if self._first is not None:
            self.lobby.open(self._first, self._seat, self._event)
