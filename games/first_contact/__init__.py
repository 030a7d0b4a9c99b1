"""First Contact. Each version has its own package, since a released one is frozen."""

from ..manifest import built_in
from . import v1
from .secrets import SECRETS

FIRST_CONTACT_1 = built_in(
    "first-contact",
    1,
    v1.play,
    secrets=SECRETS,
    narrate=v1.narrate,
    situation=v1.situation,
    all_orders=v1.all_orders,
    checks_claims=True,
)

VERSIONS = (FIRST_CONTACT_1,)
