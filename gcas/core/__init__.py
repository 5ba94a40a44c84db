"""What every layer shares: the state, the aircraft, geometry, units, errors and the kernel decorator."""
