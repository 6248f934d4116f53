"""Simulated classes, for the demo and the benchmarks."""

from torchgrade.demo.simulation import hand_in, simulate_class

__all__ = ["hand_in", "simulate_class"]
