"""The `search` command."""

from ..output import Commands

COMMANDS: Commands = {}
