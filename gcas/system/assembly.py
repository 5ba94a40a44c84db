"""The avoidance system: sensed state in, decision out. It is built without a world."""

from collections.abc import Callable

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.exchange import Predictor, Reading, SensorGrade, Situation
from gcas.core.profile import Profile, load_profile
from gcas.core.state import CYCLE_S, CYCLES_PER_S, HISTORY_CYCLES, State, state_of, states_of
from gcas.scenario.schema import AircraftSettings, GcasSettings
from gcas.system.assessment.allowances import Allowances, OnboardMap, allowances_for
from gcas.system.assessment.baselines import AltitudeFloor, TimeToImpact
from gcas.system.assessment.forecast_trigger import ForecastTrigger
from gcas.system.assessment.headroom import Headroom
from gcas.system.assessment.navigation import Navigator
from gcas.system.assessment.recovery_trigger import RecoveryTrigger
from gcas.system.assessment.release import Release
from gcas.system.assessment.verdict import STAND_DOWN, StoodDown, Trigger, Verdict
from gcas.system.assessment.way_check import WayCheck
from gcas.system.coupling.fingerprint import is_standard
from gcas.system.coupling.handover import Handover
from gcas.system.coupling.law import RecoveryLaw, StandardRecovery, make_law
from gcas.system.flyups import FlyUp
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.catalogue import Prepared, best_kinematic, canonical_name, is_plug_in, prepare_predictor
from gcas.system.prediction.forecast import Forecast
from gcas.system.scanning import Scanner

MakeOracle = Callable[[Profile, RecoveryLaw], Predictor]
_ORACLE_SCREEN = Bounds.growing_to(10.0, 10.0)


class System:
    """The four modules, assembled as a scenario's [gcas] table asks. A trigger that is given takes the place of its."""

    def __init__(
        self,
        settings: GcasSettings,
        aircraft: AircraftSettings,
        onboard: OnboardMap,
        sensors: SensorGrade,
        *,
        trigger: Trigger | None = None,
        oracle: MakeOracle | None = None,
    ) -> None:
        self.profile = profile = settings.applied_to(load_profile(aircraft.model))
        self.law = make_law(settings.recovery, profile)
        # Probing a law may change its memory, so another of its kind is probed.
        law_name = settings.recovery
        self._as_standard = law_name == "standard" or is_standard(make_law(law_name, profile), profile)
        self.scanner = Scanner(onboard, profile.reach_m)
        allowances = allowances_for(settings, onboard, sensors)
        self.navigator, self._noise_level = Navigator(sensors, allowances), float(sensors.noise_level)
        self.handover = Handover(profile, self.law, settings.command_flyup_at_s)
        self._release = Release(profile.release_margin_m)
        self.flyups: list[FlyUp] = []
        self._situation: Situation | None = None
        self._verdict = STAND_DOWN

        self.prepared: Prepared | None = None
        self.uses_predictor = trigger is None and settings.trigger == "recovery"
        # Other triggers need no predictor. They are lent one, where there is one, to record each fly-up with.
        try:
            self.prepared = self._prepare(settings, aircraft.model, oracle)
        except InputError:
            if self.uses_predictor or is_plug_in(canonical_name(settings.predictor)):
                raise
        self.trigger = (
            StoodDown() if aircraft.gear_down else trigger or self._trigger(settings, aircraft.model, allowances)
        )

    def _prepare(self, settings: GcasSettings, aircraft: str, oracle: MakeOracle | None) -> Prepared:
        name, as_standard = canonical_name(settings.predictor), self._as_standard
        if name == "oracle":
            if oracle is None:
                raise InputError("gcas.predictor: 'oracle' flies the simulated aircraft, so it cannot assess a track.")
            kinematic = best_kinematic(aircraft, self.profile)
            screens = as_standard and kinematic.bounds.coverage.any()
            return Prepared(oracle(self.profile, self.law), kinematic, _ORACLE_SCREEN if screens else None, True)
        if not as_standard and (settings.calibration or not is_plug_in(name)):
            raise InputError(
                f"gcas.recovery: '{settings.recovery}' does not fly as the standard law does, for which '{name}' was "
                'trained. Use gcas.predictor = "oracle", or a predictor of your own with its own bound.'
            )
        return prepare_predictor(name, aircraft, self.profile, settings.calibration)

    def _trigger(self, settings: GcasSettings, aircraft: str, allowances: Allowances) -> Trigger:
        profile, prepared = self.profile, self.prepared
        ahead = settings.time_to_impact_s, settings.minimum_clearance_m, settings.warning_s
        match settings.trigger:
            case "recovery":
                assert prepared is not None
                # A user's predictor is asked at every cycle, and one with its own bound is taken at its word.
                skips = settings.skip_when_high and prepared.is_built_in and settings.command_flyup_at_s is None
                # The standard law's limit on the height lost does not hold for an heir that flies otherwise.
                knows_depth = self._as_standard or type(self.law).deepest_m is not StandardRecovery.deepest_m
                limited = knows_depth and (prepared.is_built_in or prepared.bounds)
                headroom = Headroom(profile, self.law, allowances, settings.warning_s, skips) if limited else None
                return RecoveryTrigger(
                    profile,
                    self.law,
                    WayCheck(profile, prepared, allowances, skips or self._screens_oracle(settings)),
                    settings.warning_s,
                    headroom,
                )
            case "altitude-floor":
                return AltitudeFloor(settings.floor_m, settings.warning_s)
            case "time-to-impact":
                return TimeToImpact(*ahead)
            case "forecast":
                return ForecastTrigger(Forecast(aircraft, profile), *ahead)
            case name:
                own: Trigger = registry.build("trigger", name, profile)
                return own

    @staticmethod
    def _screens_oracle(settings: GcasSettings) -> bool:
        return settings.skip_when_high and canonical_name(settings.predictor) == "oracle"

    def assess(self, reading: Reading) -> Verdict:
        """Take one cycle's reading, and say whether to warn and to fly up."""
        history = self.navigator.believe(reading, self.scanner)
        if history is None:
            self._situation, self._verdict = None, STAND_DOWN
            return STAND_DOWN
        state, autopilot = state_of(history), self.handover.autopilot
        self._situation = situation = Situation(
            state,
            history,
            autopilot.way_out if autopilot else self.law.ways_out(state)[0],
            reading.latency_s,
            self._noise_level,
            self.navigator.coasted_cycles * CYCLE_S,
            autopilot is not None,
        )
        if self.handover.is_engaged or self.flyups:
            self._tell_of_command()
        self._verdict = verdict = self.trigger.assess(situation, self.scanner)
        if not isinstance(verdict, Verdict):
            raise InputError(f"A trigger must answer with a gcas.Verdict, not {verdict!r:.80}.")
        return verdict

    def _tell_of_command(self) -> None:
        if isinstance(self.trigger, RecoveryTrigger):
            self.trigger.raises_pull = not self.handover.awaits_command

    def hand_over(self, cycle: int, override: bool, flight_controls: State) -> None:
        """Act on the last verdict. With the sensors out, a commanded fly-up uses the flight controls' own state."""
        verdict, autopilot, time_s = self._verdict, self.handover.autopilot, cycle / CYCLES_PER_S
        usual = self.law.ways_out(flight_controls)[0]
        situation = self._situation or Situation(flight_controls, states_of(*[flight_controls] * HISTORY_CYCLES), usual)
        way_out = verdict.way_out or situation.way_out
        straight_ahead = situation.escape == way_out.escape == usual.escape and not situation.coasted_s
        release = autopilot is not None and self._release.is_due(situation.state, verdict, straight_ahead)
        change = self.handover.update(
            cycle, way_out, fire=verdict.fire, release=release, override=override, switch=verdict.switch
        )
        if autopilot:
            spare_m = verdict.clearance_m - verdict.buffer.total_m
            autopilot.spare_m = spare_m if spare_m > 0.0 else 0.0
        if change in ("triggered", "commanded"):
            self._release = Release(self.profile.release_margin_m)
            chosen = situation._replace(way_out=way_out)
            prediction = verdict.prediction if change == "triggered" else None
            if prediction is None and self.prepared and self._situation:
                prediction = self.prepared.predictor.predict(chosen)
            self.flyups.append(FlyUp(time_s, change, chosen, verdict, prediction))
        elif change == "switched":
            self.flyups[-1] = self.flyups[-1]._replace(switches=(*self.flyups[-1].switches, (time_s, way_out)))
        elif change:
            self.flyups[-1] = self.flyups[-1]._replace(end_s=time_s, ended_by=change)
