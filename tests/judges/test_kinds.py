"""A new kind of judge is one class and one entry. Judging, a dry run and verifying then work with it."""

import json

import pytest

from darkforest.judges import kinds
from darkforest.judges.claims import Candour
from darkforest.judges.model import ModelBacked, ModelJudge
from darkforest.judges.store import JudgmentSet
from darkforest.providers.adapters import PROVIDERS
from darkforest.providers.settings import ModelSettings
from darkforest.tournaments import judge, verify
from darkforest.tournaments.judging import setup
from support.judging import answers_run, model_judge, prefers
from support.runs import forge_log
from support.server import Server


class FirstDealOnly(ModelJudge):
    """It differs from its base in what it takes, in what it stores, and in what it tells the user."""

    def __init__(self, *given):
        super().__init__(*given)
        self.info = self.info.model_copy(update={"measures": "The first deal alone."})

    @classmethod
    def wrote(cls, info):
        return info.measures == "The first deal alone."

    def takes(self, case):
        return case.item.deal == 0

    def judgment(self, *given):
        return super().judgment(*given).model_copy(update={"flags": ["first"]})

    def warnings(self):
        yield "It saw one deal."


def test_a_new_kind_is_forecast_asked_and_verified_by_its_own_methods(tmp_path, monkeypatch):
    monkeypatch.setattr(setup, "ModelJudge", FirstDealOnly)
    out = answers_run(tmp_path, questions=3)
    with Server(prefers("good")) as server:
        critic = model_judge(server.url, mode="pair")
        assert judge(out, critic, dry_run=True).judges[0].forecast.calls == 2
        assert (judge(out, critic).warnings, server.count) == (["It saw one deal."], 2)
    assert verify(out).problems == ["judgments/critic: judge.json does not agree with its own settings"]
    monkeypatch.setattr(kinds, "KINDS", [FirstDealOnly, *kinds.KINDS])
    assert (verify(out).status, verify(out).judgments_rebuilt) == ("verified", 2)

    folder = out / "judgments/critic"
    forge_log(folder / "log/000001.jsonl", lambda lines: lines[-1].pop("flags"))
    (folder / "seal-000001.json").write_text(json.dumps(JudgmentSet(folder).seal()), encoding="utf-8")
    assert "it differs in flags" in verify(out).problems[0]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_judge_knows_its_own_model_behind_any_provider(provider):
    judge = ModelBacked(ModelSettings(model="openai:gpt-4o"), {"m": f"{provider}:gpt-4o", "bot": None})
    assert judge.own == ["m"]


def test_a_plug_in_that_is_derived_from_a_built_in_judge_does_not_pass_for_it():
    class Stricter(Candour):
        pass

    kept = [kinds.wrapper_of(each).kept_settings(each) for each in (Candour(), Stricter())]
    assert kept == [{"built_in": True}, {}]
