"""Step a match: events, audiences, draws, orders and re-execution. No I/O and no clock."""

from .chance import Chance
from .claims import Claim
from .errors import InputError
from .events import ALL, REFEREE, Event, Outcome
from .events import Header as Header
from .fields import Flag, Integer, OneOf
from .game import Conversation, Game, Play
from .leaks import LeakReport as LeakReport
from .leaks import find_leaks
from .match import Answer
from .match import Match as Match
from .options import DecimalOption, FlagOption, Option, TextOption
from .orders import Action, Actions, Attachment, Choice, Illegal, Request, Speech, Text
from .reexecute import Mismatch as Mismatch
from .reexecute import reexecute as reexecute
from .secrets import Secret, Turn, Twins
from .table import Table
from .tools import Tool as Tool
from .view import View

__all__ = [
    "ALL",
    "REFEREE",
    "Action",
    "Actions",
    "Answer",
    "Attachment",
    "Chance",
    "Choice",
    "Claim",
    "Conversation",
    "DecimalOption",
    "Event",
    "Flag",
    "FlagOption",
    "Game",
    "Illegal",
    "InputError",
    "Integer",
    "OneOf",
    "Option",
    "Outcome",
    "Play",
    "Request",
    "Secret",
    "Speech",
    "Table",
    "Text",
    "TextOption",
    "Turn",
    "Twins",
    "View",
    "find_leaks",
]
