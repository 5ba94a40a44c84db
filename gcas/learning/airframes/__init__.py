"""From a bare JSBSim model to a profile: measure it, tune its inner loop, and check its recovery."""
