"""How each kind of findings is shown, by the `type` in its summary."""

from gcas.reporting.findings import Presenter
from gcas.reporting.forecast.account import forecast_account
from gcas.reporting.forecast.figures import forecast_drawings
from gcas.reporting.forecast.papers import paper_account, paper_drawings
from gcas.reporting.forecast.replay import replay_account, replay_drawings
from gcas.reporting.recovery_chart import chart_account, chart_drawings

PRESENTERS = {
    "forecast": Presenter(forecast_account, forecast_drawings),
    "paper": Presenter(paper_account, paper_drawings),
    "recovery chart": Presenter(chart_account, chart_drawings),
    "replay": Presenter(replay_account, replay_drawings),
}
