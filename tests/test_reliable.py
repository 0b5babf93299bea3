"""Where `expected_risk` says `reliable`, it is within 5% of a plain simulation."""

import numpy as np
import pytest

from pcr_notes import expected_risk, power_law

pytestmark = pytest.mark.filterwarnings("ignore:The approximate risk")

PROMISE = 0.05
SPECTRA = {
    "slow": lambda j: j**-0.7,
    "fast": lambda j: j**-2.5,
    "steep": lambda j: j**-5.0,
    "geometric": lambda j: 0.75**j,
    "flat": np.ones_like,
    "few spikes": lambda j: np.where(j <= 4, 50.0, 1),
    "many spikes": lambda j: np.where(j <= 22, 1e4, 1),
}


def draw_svds(spectrum, n, trials):
    rng = np.random.default_rng(11)
    X = rng.standard_normal((trials, n, len(spectrum))) * np.sqrt(spectrum)
    _, d, Vt = np.linalg.svd(X, full_matrices=False)
    return d, Vt


def plain_risk(spectrum, Vt, d, kept, *, sigma, weights):
    "The mean risk of keeping the share `kept` of each sample component; θ and noise are averaged exactly."
    missed = np.eye(len(spectrum)) - (Vt.mT * kept[:, None]) @ Vt
    bias = spectrum @ missed**2 @ weights
    amplification = np.sum(Vt**2 @ spectrum * (kept / d) ** 2, axis=1)
    return bias.mean() + sigma**2 * (1 + amplification.mean())


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(("n", "N"), [(34, 110), (38, 28)])
def test_population_components(name, n, N):
    spectrum = SPECTRA[name](np.arange(1.0, N + 1))
    d, Vt = draw_svds(spectrum, n, trials=300)
    first_ten = 1.0 * (np.arange(N) < 10)
    for ridge in n * spectrum[min(n, N) - 1] * np.array([0, 0.01, 1]):
        kept = d**2 / (d**2 + ridge)
        for theta, sigma in [(None, 0), (None, 0.7), (first_ten, 0), (first_ten, 0.7)]:
            curve = expected_risk(spectrum, n=n, sigma=sigma, theta=theta, ridge=ridge, counts=[N])
            if curve.reliable[0] and not curve.exact[0]:
                weights = np.ones(N) if theta is None else theta**2
                risk = plain_risk(spectrum, Vt, d, kept, sigma=sigma, weights=weights)
                assert curve.risk[0] == pytest.approx(risk, rel=PROMISE, abs=0)


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(("n", "N"), [(34, 70), (33, 33), (38, 32)])
def test_sample_components(name, n, N):
    spectrum = SPECTRA[name](np.arange(1.0, N + 1))
    d, Vt = draw_svds(spectrum, n, trials=1000)
    overlap = Vt**2 @ spectrum
    for sigma in (0, 0.02, 2):
        gains = np.cumsum(overlap * (1 - sigma**2 / d**2), axis=1).mean(axis=0)
        risk = sigma**2 + spectrum.sum() - np.append(0, gains)
        curve = expected_risk(spectrum, n=n, sigma=sigma, components="sample")
        judged = curve.reliable & ~curve.exact
        assert judged.sum() >= 10
        np.testing.assert_allclose(curve.risk[judged], risk[judged], rtol=PROMISE)


@pytest.mark.parametrize("spikes", range(0, 60, 5))
def test_spikes_on_a_long_flat_tail(spikes):
    n = 61
    tail = 2000
    spectrum = np.r_[np.full(spikes, 1e9), np.ones(tail)]
    spare = n - spikes
    by_hand = (tail - spare) * (n - 1) / (spare - 1)
    curve = expected_risk(spectrum, n=n, counts=[len(spectrum)])
    shortfall = 1 - curve.risk[0] / by_hand
    assert shortfall < PROMISE if curve.reliable[0] else shortfall > PROMISE / 2


@pytest.mark.parametrize("kappa", [0.5, 1, 2])
@pytest.mark.parametrize(("n", "N"), [(60, 200), (300, 1000)])
@pytest.mark.parametrize("setting", [{}, {"components": "sample"}, {"ridge": 1.0}])
def test_ordinary_curves_are_mostly_reliable(kappa, n, N, setting):
    curve = expected_risk(power_law(kappa, N), n=n, sigma=1, **setting)
    assert curve.reliable.mean() > 0.8
