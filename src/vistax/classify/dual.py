"""The soft-margin SVM on a precomputed kernel, by coordinate descent on its dual.

It solves the problem that LIBSVM solves, with an unpenalised bias. The bias is the multiplier of
the constraint that the coefficients sum to zero, and is found by the method of multipliers.
Under that constraint, centring the kernel changes no solution, and it removes the one huge
eigenvalue that would make single-coordinate steps crawl.
"""

import logging

import numpy as np
from numba import njit

log = logging.getLogger("vistax.svm")
TOLERANCE = 1e-3  # on the margins, as in LIBSVM
MAX_SWEEPS = 20_000


class Solver:
    """Fits any number of two-class SVMs on one (n, n) kernel, which it never copies."""

    def __init__(self, kernel: np.ndarray) -> None:
        self.kernel = np.ascontiguousarray(kernel, np.float32).view()
        self.kernel.flags.writeable = False  # as a memory map is: one compiled signature
        self.means = self.kernel.mean(axis=1, dtype=np.float64)
        self.grand_mean = self.means.mean()
        self.spreads = np.maximum(self.kernel.diagonal() - 2 * self.means + self.grand_mean, 0)
        # Of the penalty on the coefficients' sum.
        self.stiffness = 0.05 * self.spreads.mean() + 1e-6

    def fit(self, bounds: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """The (n,) signed coefficients, the bias, and the (n,) margins of all rows.

        `bounds[i]` is row i's penalty C, negative for the negative class. A row with 0 takes
        no part in training, so its margin is a held-out one.
        """
        bounds, order = bounds.astype(np.float64), np.flatnonzero(bounds)
        centring = self.means, self.grand_mean, self.spreads, self.stiffness
        coef, bias, margins, converged = _descend(
            self.kernel, *centring, bounds, order, np.sign(bounds[order]).mean(), MAX_SWEEPS
        )
        if not converged:
            log.warning(
                "An SVM with C=%g stopped before it converged: lower svm_c or branch_c.",
                np.abs(bounds).max(),
            )
        return coef, bias, margins


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _descend(
    kernel: np.ndarray,
    means: np.ndarray,
    grand_mean: float,
    spreads: np.ndarray,
    stiffness: float,
    bounds: np.ndarray,
    order: np.ndarray,
    bias: float,
    sweeps: int,
) -> tuple[np.ndarray, float, np.ndarray, bool]:
    """`order` has the rows that train. Each sweep reshuffles it, with a fixed generator.

    The caller takes the means: NumPy's reductions here would make each job import SciPy.
    """
    n = len(bounds)
    coef = np.zeros(n)
    raw = np.zeros(n, np.float32)  # kernel @ coef
    total = weighted = 0.0  # sum(coef) and sum(means * coef), which centre `raw`
    worst, converged = 1.0, False
    state = np.uint64(1)
    for _ in range(sweeps):
        # A step costs n and a look costs 1, so only the worse violations are worth a step.
        enough, worst = 0.3 * worst, 0.0
        for place in range(len(order) - 1, -1, -1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
            i = order[other]
            order[other], order[place] = order[place], i
            margin = raw[i] + (grand_mean + stiffness - means[i]) * total - weighted + bias
            slope = (1.0 if bounds[i] > 0 else -1.0) - margin
            low, high = min(bounds[i], 0.0), max(bounds[i], 0.0)
            if (coef[i] >= high) if slope > 0 else (coef[i] <= low):
                continue
            worst = max(worst, abs(slope))
            if abs(slope) < enough:
                continue
            new = min(max(coef[i] + slope / (spreads[i] + stiffness), low), high)
            step = np.float32(new - coef[i])
            total += new - coef[i]
            weighted += (new - coef[i]) * means[i]
            coef[i] = new
            row = kernel[i]
            for j in range(n):
                raw[j] += step * row[j]
        converged = worst < TOLERANCE and abs(total) * (stiffness + grand_mean) < TOLERANCE
        if converged:
            break
        if worst == 0:
            # All coefficients rest on their bounds, as under a small C. The bias would creep
            # for thousands of sweeps to where the first comes free, so it jumps there.
            gap, direction = 1.0, np.sign(total)
            for i in order:
                margin = raw[i] + (grand_mean + stiffness - means[i]) * total - weighted + bias
                ahead = direction * (np.sign(bounds[i]) - margin)
                if direction * coef[i] >= max(direction * bounds[i], 0.0):
                    gap = min(gap, ahead)
            bias += direction * gap
        bias += stiffness * total
    bias += (stiffness * total) - weighted
    return coef, bias, raw + np.float32(bias), converged
