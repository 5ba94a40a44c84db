"""The avoidance system. It sees only the sensed state and the onboard map."""
