"""The scenario file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gcas.core.profile import Profile
from gcas.core.registry import BUILT_IN, PartName, canonical_name
from gcas.core.settings import Settings
from gcas.scenario.environment import AtmosphereSettings, SensorSettings, WindSettings
from gcas.scenario.pilot import PilotSettings, ReactionSettings
from gcas.scenario.surprises import Fault, MismatchSettings
from gcas.scenario.terrain import MapSettings, TerrainSettings

MAX_DURATION_S = 7200
DEFAULT_PREDICTOR = "c-cla"
LAW_KEYS = ("load_factor_g", "full_load_factor_g", "onset_g_per_s", "roll_rate_limit_deg_per_s", "pull_from_bank_deg")


class AircraftSettings(Settings):
    """What flies."""

    model: str = Field("f16", coerce_numbers_to_str=True)
    """A bundled aircraft, or the path of a profile."""
    mass_kg: float | None = Field(None, gt=0)
    """The mass, made up with fuel and constant through the run. By default, the profile's usual mass."""
    gear_down: bool = False
    """The landing configuration, in which the system stands down. Touching down ends the run as an impact."""


class StartSettings(Settings):
    """Where and how the flight begins."""

    latitude_deg: float = Field(ge=-85, le=85)
    """Degrees north, WGS 84."""
    longitude_deg: float = Field(ge=-180, le=180)
    """Degrees east, WGS 84."""
    altitude_agl_m: float | None = Field(None, gt=0)
    """The height above the ground. Give this or the altitude above sea level."""
    altitude_msl_m: float | None = None
    """The altitude above mean sea level."""
    airspeed_kcas: float = Field(gt=0)
    """Calibrated airspeed, in knots."""
    heading_deg: float = Field(0.0, ge=-360, le=360)
    """The true heading."""
    flight_path_deg: float = Field(0.0, ge=-90, le=90)
    """The path angle relative to the air, positive upward."""
    bank_deg: float = Field(0.0, ge=-180, le=180)
    """The bank, positive to the right."""

    @model_validator(mode="before")
    @classmethod
    def _spot_swapped_position(cls, table: object) -> object:
        match table:
            case {"latitude_deg": int(north) | float(north), "longitude_deg": int(east) | float(east)} if (
                abs(east) <= 90 < abs(north) <= 180
            ):
                raise ValueError(f"latitude_deg is {north}, beyond the poles. Are it and longitude_deg swapped?")
        return table

    @model_validator(mode="after")
    def _one_altitude(self) -> Self:
        if (self.altitude_agl_m is None) == (self.altitude_msl_m is None):
            raise ValueError("give exactly one of altitude_agl_ft and altitude_msl_ft (or the same in _m).")
        return self


class GcasSettings(Settings):
    """The avoidance system."""

    enabled: bool = True
    """Whether the system may warn and fly up."""
    predictor: str = DEFAULT_PREDICTOR
    """A predictor's name, or the folder of a trained model."""
    calibration: str | None = None
    """A folder written by `gcas calibrate`, whose bound replaces that of a predictor of your own."""
    trigger: Annotated[str, AfterValidator(lambda name: canonical_name("trigger", name))] = "recovery"
    """What decides to fly up: "recovery", "altitude-floor", "time-to-impact", "forecast" or your own."""
    recovery: Annotated[str, AfterValidator(lambda name: canonical_name("recovery", name))] = "standard"
    """The recovery law: "standard", or the name of your own."""
    minimum_clearance_m: float = Field(8.0, ge=0, le=5000)
    """The part of the buffer that the user sets."""
    bound_scale: float = Field(1.0, ge=0, le=10)
    """How much of the predictor's error bound the buffer allows for."""
    warning_s: float = Field(5.0, ge=0, le=10)
    """How long before a fly-up the warning begins."""
    skip_when_high: bool = True
    """Whether to spare a built-in predictor while no recovery could come near the ground."""
    load_factor_g: float | None = Field(None, ge=1.2, le=15)
    """The usual pull of the recovery. This and the next five keys are by default the profile's."""
    full_load_factor_g: float | None = Field(None, ge=1.2, le=15)
    """The pull when nothing else clears the ground. It is never less than the usual one."""
    onset_g_per_s: float | None = Field(None, ge=0.2, le=100)
    """How fast the pull may build."""
    roll_rate_limit_deg_per_s: float | None = Field(None, ge=5, le=720)
    """How fast the recovery may roll."""
    pull_from_bank_deg: float | None = Field(None, ge=15, le=180)
    """The roll still to do when the pull is half in."""
    climb_deg: float | None = Field(None, ge=0, le=60)
    """The climb of the aircraft's first escape, which leads straight ahead."""
    escapes: tuple[str, ...] | None = Field(None, min_length=1, max_length=9)
    """Those of the aircraft's escapes that the system may fly, such as ["ahead"]. By default, all of them."""
    command_flyup_at_s: float | None = Field(None, ge=0)
    """As in a flight test, the first fly-up starts at this cycle, no earlier, and is held for the whole look-ahead."""
    floor_m: float = Field(300.0, ge=0, le=10000)
    """The height above the ground at which "altitude-floor" fires."""
    time_to_impact_s: float = Field(6.0, gt=0, le=20)
    """The time before impact at which "time-to-impact" and "forecast" fire."""

    def applied_to(self, profile: Profile) -> Profile:
        """The profile with these settings of the law, and only the escapes that may be flown."""
        escapes = dict(profile.recovery.escapes)
        if self.climb_deg is not None:
            first = next(iter(escapes))
            escapes[first] = escapes[first].model_copy(update={"climb_deg": self.climb_deg})
        escapes = {name: escape for name, escape in escapes.items() if name in (self.escapes or escapes)}
        return profile.recovering_with(
            escapes=escapes if escapes != profile.recovery.escapes else None,
            **{key: getattr(self, key) for key in LAW_KEYS},
        )


class StoredSettings(Settings):
    """Arrays in .npy files, which a run stores beside its scenario so that it can be repeated exactly."""

    stick_file: str | None = None
    """Flown in place of the script. A row is 1/30 s of pitch stick, roll stick, throttle and override switch."""
    pilot_draws_file: str | None = None
    """Standard normal draws for "random_stick", five to a move, used before the seed's own."""
    sensor_draws_file: str | None = None
    """Standard normal draws for the sensors' noise, a row to a cycle, used before the seed's own."""


class Scenario(Settings):
    """One flight. A run depends on nothing else."""

    format: Literal[1] = 1
    """The version of the file format."""
    title: str = Field("Untitled scenario", max_length=500)
    """Shown in the terminal and on figures."""
    duration_s: float = Field(60.0, gt=0, le=MAX_DURATION_S)
    """How long to fly."""
    seed: int = Field(1, ge=0, lt=2**63)
    """Seeds the wind, the sensors, the map error and a random pilot, each in its own stream."""
    aircraft: AircraftSettings = AircraftSettings()
    terrain: TerrainSettings
    map: MapSettings = MapSettings()
    start: StartSettings
    pilot: tuple[PilotSettings, ...] = Field((PilotSettings(fly="hold"),), min_length=1, max_length=1000)
    reaction: ReactionSettings = ReactionSettings()
    wind: WindSettings = WindSettings()
    atmosphere: AtmosphereSettings = AtmosphereSettings()
    mismatch: MismatchSettings = MismatchSettings()
    sensors: SensorSettings = SensorSettings()
    faults: tuple[Fault, ...] = Field((), max_length=100)
    gcas: GcasSettings = GcasSettings()
    stored: StoredSettings = StoredSettings()

    @property
    def own_parts(self) -> tuple[PartName, ...]:
        """The parts that it names and that are not built in. A trained model's folder is data, not a part."""
        predictor = canonical_name("predictor", self.gcas.predictor)
        named = [] if Path(predictor).is_absolute() else [PartName("predictor", predictor)]
        named += [PartName("trigger", self.gcas.trigger), PartName("recovery", self.gcas.recovery)]
        named += [] if self.stored.stick_file else [PartName("pilot", entry.fly) for entry in self.pilot]
        return tuple(part for part in dict.fromkeys(named) if part.name not in BUILT_IN[part.kind])

    @model_validator(mode="after")
    def _everything_is_reached(self) -> Self:
        for index, entry in enumerate(self.pilot[:-1]):
            if entry.is_endless:
                raise ValueError(
                    f"pilot.{index}: '{entry.fly}' never ends by itself. Give it a duration_s or until_ key."
                )
        if (self.gcas.command_flyup_at_s or 0) >= self.duration_s:
            raise ValueError(f"gcas.command_flyup_at_s must be less than duration_s, {self.duration_s:g}.")
        return self
