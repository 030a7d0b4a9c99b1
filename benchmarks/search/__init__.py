"""Search the families of policies for best responses, and measure what the search finds.

The method is that of policy-space response oracles (Lanctot et al., 2017), with evolution as the oracle and
replicator dynamics as the meta-solver. `docs/games/balance.md` describes it.
"""
