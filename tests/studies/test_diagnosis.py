"""Each kind of fault is planted in a dive that the sound system saves, and must be named."""

import pytest

import gcas
from gcas.simulation.diagnosis import diagnose
from gcas.simulation.judging import Judge
from gcas.system.assessment.recovery_trigger import RecoveryTrigger
from gcas.system.prediction.catalogue import best_kinematic


class Altered:
    """The point mass with a bound of 10 m, and then some change."""

    def __init__(self, change):
        self.change = change

    def __call__(self, profile):
        self.sound = best_kinematic("f16", profile)
        return self

    def predict(self, situation):
        times_s, path_m, *_ = self.sound.predict(situation)
        return self.change(gcas.Prediction(times_s, path_m, 10, 100))


def hopeful(prediction):
    return prediction._replace(path_m=prediction.path_m * (1, 1, 0.4))


def short(prediction):
    return prediction._replace(times_s=prediction.times_s[:5], path_m=prediction.path_m[:5])


@pytest.fixture
def judged(dive, register):
    def judge(change=lambda prediction: prediction, **keys):
        register("altered", Altered(change))
        fixed = {"gcas.predictor": "altered", "start.altitude_agl_m": 1500, "start.flight_path_deg": -55}
        keys = fixed | {"duration_s": 12} | {key.replace("__", "."): value for key, value in keys.items()}
        return Judge(reaction_time=False, whole_duration=False).judge(gcas.load_scenario(dive, keys))

    return judge


def test_the_sound_system_saves_the_dive_and_there_is_no_cause(judged):
    judgement = judged()
    assert judgement.saved
    assert diagnose(judgement.result) is None


UNTOLD_BIAS = {"sensors__altitude_bias_m": 90, "sensors__stated_vertical_error_m": 0}
TOLD_ERRORS = {"sensors__altitude_bias_m": 90, "sensors__latency_s": 0.3, "map__error_sigma_m": 10}
SIERRA = {"terrain__source": "sierra", "start__latitude_deg": 37.44, "start__longitude_deg": -119.25}
PLANTED = {
    "a hopeful predictor": ("prediction_error", {"change": hopeful}),
    "a hopeful predictor among errors that are allowed for": ("prediction_error", {"change": hopeful} | TOLD_ERRORS),
    "a weak wing": ("prediction_error", {"mismatch__lift_scale": 0.5, "mismatch__control_delay_s": 0.5}),
    "a short prediction": ("beyond_look_ahead", {"change": short}),
    "a hopeful stand-in": ("fallback", {"change": lambda prediction: hopeful(prediction)._replace(fallback=True)}),
    "a map of other ground": ("map", SIERRA | {"map__source": "flat"}),
    "an untold bias": ("sensor", UNTOLD_BIAS),
    "a long dropout": ("sensor", {"sensors__dropouts": [{"start_s": 0.5, "duration_s": 10}]}),
    "the override switch": ("override", {"pilot": [{"fly": "hold", "override": True}]}),
    "a late command": ("commanded", {"gcas__command_flyup_at_s": 7}),
    "a low floor": ("trigger", {"gcas__trigger": "altitude-floor", "gcas__floor_m": 100}),
}


@pytest.mark.parametrize(("cause", "fault"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_is_named(judged, cause, fault):
    judgement = judged(**fault)
    assert judgement.loss
    assert diagnose(judgement.result) == cause


def test_a_trigger_that_sleeps_between_decisions_lets_the_way_out_close(judged, monkeypatch):
    awake, verdicts = RecoveryTrigger.assess, []

    def drowsy(trigger, situation, ground):
        verdicts.append(verdicts[-1] if 10 < len(verdicts) < 65 else awake(trigger, situation, ground))
        return verdicts[-1]

    monkeypatch.setattr(RecoveryTrigger, "assess", drowsy)
    judgement = judged()
    assert judgement.loss
    assert diagnose(judgement.result) == "closed_between_cycles"


def test_a_start_beyond_saving_never_had_a_way_out(judged):
    assert diagnose(judged(start__altitude_agl_m=200).result) == "no_way_out"


def test_a_study_gives_each_loss_its_cause(run, dive):
    scenario = dive | {"start": dive["start"] | {"altitude_agl_m": 900}, "duration_s": 10}
    told, bias = {"sensors.stated_vertical_error_m": 0}, {"sensors.altitude_bias_m": {"sweep": [0, 500]}}
    result = run({"scenario": scenario, "runs": 1, "set": told, "vary": bias})
    assert result.runs["loss"].tolist() == [False, True]
    assert result.runs["cause"].fillna("").tolist() == ["", "sensor"]
