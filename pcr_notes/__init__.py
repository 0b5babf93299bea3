__version__ = "0.1.0"
from .core.min_norm import min_norm_path
from .regression.compare import compare
from .regression.data import load_tecator
from .regression.estimators import PCR, PCRCV
from .regression.pcr import pcr_path
