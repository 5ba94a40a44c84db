"""Thin PROJ's EGM96 grid to the one that replay uses: python tools/write_geoid.py egm96_15.gtx"""

import sys

import numpy as np
import rasterio

from gcas.tracks.replay.geoid import GRID_FILE, HEIGHT_STEP_M

with rasterio.open(sys.argv[1]) as dataset:
    heights_m = dataset.read(1)[::-2, ::2]
round_the_globe_m = np.column_stack([heights_m, heights_m[:, 0]])
np.savez_compressed(GRID_FILE, steps=np.round(round_the_globe_m / HEIGHT_STEP_M).astype(np.int16))
