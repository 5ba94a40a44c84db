"""What the world and the four modules all know about flight: the state, the aircraft and its recovery law."""
