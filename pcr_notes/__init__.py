"""Principal components regression: estimators for your data, and the theory of their risk."""

__version__ = "0.1.0"

from collections.abc import Callable
from importlib import import_module

from .base.datasets import load_tecator
from .estimators.compare import compare
from .estimators.pcr import PCR
from .estimators.pcrcv import PCRCV
from .estimators.upgrade import upgrade_pickle
from .linalg.min_norm import min_norm_path
from .regression.pcr import pcr_path
from .risk.above import asymptotic_risk, stieltjes
from .risk.below import optimal_alpha
from .risk.curves import expected_risk
from .risk.general import GeneralDecay
from .risk.model import power_law
from .risk.regimes import compare_regimes
from .risk.simulation import simulate_risk

# Plots and explorables load on first use, so that the numerics import neither matplotlib nor ipywidgets.
_VIEWS = {
    "plot_validation": "plots",
    "plot_predictions": "plots",
    "plot_coefficients": "plots",
    "plot_explained_variance": "plots",
    "plot_scores": "plots",
    "plot_loadings": "plots",
    "plot_diagnosis": "plots",
    "plot_risk": "risk_plots",
    "plot_theorem": "risk_plots",
    "plot_regimes": "risk_plots",
    "explore_components": "explore_components",
    "explore_filters": "explore_filters",
    "explore_caveat": "explore_caveat",
    "explore_theorem": "explore_theorem",
    "explore_risk": "explore_risk",
}

__all__ = [
    "PCR",
    "PCRCV",
    "GeneralDecay",
    "asymptotic_risk",
    "compare",
    "compare_regimes",
    "expected_risk",
    "load_tecator",
    "min_norm_path",
    "optimal_alpha",
    "pcr_path",
    "power_law",
    "simulate_risk",
    "stieltjes",
    "upgrade_pickle",
]
__all__ += _VIEWS


def __getattr__(name: str) -> Callable[..., object]:
    if name not in _VIEWS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".views.{_VIEWS[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
