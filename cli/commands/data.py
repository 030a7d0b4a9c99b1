"""The `data` command."""

from ..output import Commands

COMMANDS: Commands = {}
