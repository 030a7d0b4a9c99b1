"""verifiers finds an environment by the name of a top-level module. This one's is `darkforest-games`."""

from darkforest.training.verifiers import ChatHarness, GameEnv, GameTaskset

__all__ = ["ChatHarness", "GameEnv", "GameTaskset"]
