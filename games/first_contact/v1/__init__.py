"""First Contact, version 1. Its rulebook and numbers are in `rules/first-contact/1`.

The rules that it has in common with Dark Forest are imported from `dark_forest.v1`, whose events and words are
frozen and which knows nothing of this package. So neither game can change the other.
"""

from .narration import narrate as narrate
from .requests import all_orders as all_orders
from .rounds import play as play
from .situation import situation as situation
