"""The closed loop, and the flights that branch from it."""
