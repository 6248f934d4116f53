"""The public checks of the bundled labs: `lab03_softmax.py` belongs to `03_softmax`."""
