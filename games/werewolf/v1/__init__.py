"""Werewolf, version 1. Its rulebook and numbers are in `rules/werewolf/1`."""

from .narration import narrate as narrate
from .phases import play as play
from .requests import all_orders as all_orders
from .situation import situation as situation
