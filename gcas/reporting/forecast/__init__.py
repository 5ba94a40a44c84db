"""How each kind of findings is shown, by the `type` in its summary."""

from gcas.reporting.findings import Presenter
from gcas.reporting.forecast.account import forecast_account
from gcas.reporting.forecast.figures import forecast_drawings

PRESENTERS = {
    "forecast": Presenter(forecast_account, forecast_drawings),
}
