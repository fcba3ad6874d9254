"""Exact tests and intervals for counts."""

import math


def sign_test(wins: int, losses: int) -> float:
    """Two-sided p for discordant pairs: the exact McNemar test."""
    pairs = wins + losses
    tail = sum(math.comb(pairs, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << pairs))


def proportion_interval(hits: int, total: int) -> tuple[float, float]:
    """The 95% Clopper-Pearson interval."""
    from scipy.special import betaincinv

    low = float(betaincinv(hits, total - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, total - hits, 0.975)) if hits < total else 1.0
    return low, high
