"""Simulate the jets that ship with the course. Users never need to run this.

pip install pythia8mc==8.317.2 fastjet==3.5.2.0 tqdm    # in an environment of its own
python tools/simulate_jets.py
"""

import argparse
import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import fastjet
import numpy as np
import pythia8mc
from sample_files import AUTOGRADER, write_sample
from tqdm import tqdm

RADIUS = 0.8
MIN_PT, MAX_PT = 550.0, 650.0
MAX_ETA = 2.0
AXIS_COUNTS = range(1, 7)
BETAS = (0.5, 1.0, 2.0)
QCD, TOP = 0, 1
SHARES = {"train": 0.7, "validation": 0.15, "heldout": 0.15}

COLLISIONS = (
    "Beams:eCM = 14000",
    "PartonLevel:MPI = off",
    # Wider than the jets' window, since radiation moves a jet's pT away from its parton's.
    "PhaseSpace:pTHatMin = 500",
    "PhaseSpace:pTHatMax = 700",
    "Print:quiet = on",
    "Random:setSeed = on",
)
PROCESSES = {
    QCD: ("HardQCD:all = on",),
    TOP: ("Top:gg2ttbar = on", "Top:qqbar2ttbar = on", "24:onMode = off", "24:onIfAny = 1 2 3 4 5"),
}


def events(label: int, seed: int) -> Iterator[Any]:
    pythia = pythia8mc.Pythia("", False)
    for setting in (*COLLISIONS, *PROCESSES[label], f"Random:seed = {2 * seed + label + 1}"):
        if not pythia.readString(setting):
            raise ValueError(f"Pythia does not know the setting {setting!r}")
    if not pythia.init():
        raise RuntimeError("Pythia did not start")
    while True:
        if pythia.next():
            yield pythia.event


def pseudojet(particle: Any) -> Any:
    return fastjet.PseudoJet(particle.px(), particle.py(), particle.pz(), particle.e())


def top_decays(event: Any) -> Iterator[list[Any]]:
    """Each top quark, followed by the three quarks that it decays to."""
    # Entries 5 and 6 are the hard process's outgoing pair; their last copies are what decays.
    for entry in (5, 6):
        top = event[event[entry].iBotCopyId()]
        children = [event[index] for index in top.daughterList()]
        quark, w_boson = sorted(children, key=lambda child: child.idAbs())
        w_quarks = [event[index] for index in event[w_boson.iBotCopyId()].daughterList()]
        yield [pseudojet(particle) for particle in (top, quark, *w_quarks)]


def holds_a_top(jet: Any, event: Any) -> bool:
    return any(all(jet.delta_R(one) < RADIUS for one in decay) for decay in top_decays(event))


def coordinates(particles: list[Any]) -> np.ndarray:
    return np.array([(one.rap(), one.phi()) for one in particles])


def subjettiness(particles: list[Any]) -> Iterator[float]:
    """tau_N_beta: the pT-weighted mean of (distance to the nearest of N axes) ** beta."""
    definition = fastjet.JetDefinition(fastjet.kt_algorithm, fastjet.JetDefinition.max_allowable_R)
    history = fastjet.ClusterSequence(particles, definition)
    weights, places = np.array([one.pt() for one in particles]), coordinates(particles)
    for count in AXIS_COUNTS:
        offsets = places[:, None] - coordinates(history.exclusive_jets_up_to(count))
        around_the_beam = (offsets[..., 1] + math.pi) % math.tau - math.pi
        nearest = np.hypot(offsets[..., 0], around_the_beam).min(axis=1)
        yield from (np.average(nearest**beta, weights=weights) for beta in BETAS)


def jets(label: int, seed: int) -> Iterator[list[float]]:
    """The features of each event's leading jet, if it passes the cuts."""
    # Pythia's own front end to anti-kT (power -1) reads the event's visible particles in C++.
    finder = pythia8mc.SlowJet(-1, RADIUS, MIN_PT)
    for event in events(label, seed):
        if not finder.analyze(event) or finder.sizeJet() == 0:
            continue
        jet = pseudojet(finder.p(0))
        if jet.pt() >= MAX_PT or abs(jet.eta()) >= MAX_ETA:
            continue
        if label == QCD or holds_a_top(jet, event):
            particles = [pseudojet(event[index]) for index in finder.constituents(0)]
            yield [jet.pt(), jet.m(), *subjettiness(particles)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate top and QCD jets.")
    parser.add_argument("--jets", type=int, default=40_000, help="half top, half QCD")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=AUTOGRADER, help="the autograder folder")
    options = parser.parse_args()
    each = options.jets // 2
    rows = [
        row
        for label, name in ((QCD, "QCD"), (TOP, "top"))
        for row in tqdm(islice(jets(label, options.seed), each), desc=name, total=each)
    ]
    features, labels = np.array(rows, dtype=np.float32), np.repeat([QCD, TOP], each)
    write_sample(options.out, "jets", features, labels, SHARES, options.seed)


if __name__ == "__main__":
    main()
