"""The `kinematic` predictor: the point mass, with its measured error bound."""

from gcas.core.compiled import Boxed, Floats, Floats32, kernel
from gcas.core.exchange import Prediction, Situation
from gcas.core.profile import Profile
from gcas.core.sharing import Shared
from gcas.core.state import States
from gcas.system.coupling.guidance import LawSettings
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.features import describe
from gcas.system.prediction.performance import constants_of
from gcas.system.prediction.point_mass import first_guess


class PointMass(Shared):
    """The first guess at a recovery, and the features that go with it."""

    def __init__(self, profile: Profile, fitted: dict[str, float]) -> None:
        self.laws, self.aircraft = LawSettings(profile.recovery), constants_of(profile, fitted)

    def guess(
        self, situation: Situation, rows: int | None = None, law: Boxed | None = None
    ) -> tuple[Floats, Floats, Floats32]:
        """Times, path, and the features of the last `rows` cycles or of all. `law` replaces the way out's settings."""
        history, law = situation.history, self.laws[situation.way_out] if law is None else law
        return _guess(history, law, self.aircraft, situation.latency_s, situation.noise_level, rows or len(history))


@kernel
def _guess(
    history: States, law_box: Boxed, aircraft_box: Boxed, latency_s: float, noise_level: float, rows: int
) -> tuple[Floats, Floats, Floats32]:
    times_s, path_m = first_guess(history[-1], law_box[0], aircraft_box[0], latency_s)
    return times_s, path_m, describe(history, law_box[0], latency_s, noise_level, times_s, path_m, rows)


class KinematicPredictor(Shared):
    def __init__(self, point_mass: PointMass, bounds: Bounds) -> None:
        self.point_mass, self.bounds = point_mass, bounds

    def predict(self, situation: Situation) -> Prediction:
        times_s, path_m, features = self.point_mass.guess(situation, 1)
        vertical_m, horizontal_m, in_range = self.bounds.at(features)
        return Prediction(times_s, path_m, vertical_m, horizontal_m, not in_range)
