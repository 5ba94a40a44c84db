"""Conversions for the file, display and JSBSim edges. Everything inside is SI."""

M_PER_FT = 0.3048
MPS_PER_KT = 1852 / 3600
KG_PER_LB = 0.45359237
GRAVITY_MPS2 = 9.80665
