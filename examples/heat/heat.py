"""The prototype of heat.cpp and heat.f90, which compute the same bits."""

import numpy as np

import assay

HEIGHT, WIDTH, STEPS, RATE = 96, 128, 40, 0.2

y, x = np.ogrid[1 : HEIGHT + 1, 1 : WIDTH + 1]
plate = np.pad(300.0 + (x * x + 3 * y) % 41, 1)
temperature = plate[1:-1, 1:-1]

for step in range(1, STEPS + 1):
    around = (plate[1:-1, :-2] + plate[1:-1, 2:]) + (plate[:-2, 1:-1] + plate[2:, 1:-1])
    change = RATE * (around - 4 * temperature)
    temperature += change
    assay.step(step)
    assay.check("temperature", temperature)
    assay.check("largest_change", np.abs(change).max())
