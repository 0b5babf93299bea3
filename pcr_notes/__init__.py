__version__ = "0.1.0"
from .core.min_norm import min_norm_path
from .regression.compare import compare
from .regression.data import load_tecator
from .regression.estimators import PCR, PCRCV
from .regression.pcr import pcr_path
from .risk.above import asymptotic_risk, stieltjes
from .risk.below import optimal_alpha
from .risk.curves import expected_risk
from .risk.general import GeneralDecay
from .risk.model import power_law
from .risk.regimes import compare_regimes
from .risk.simulation import simulate_risk
