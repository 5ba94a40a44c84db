"""The forecast task: where an aircraft will go if the pilot carries on. Also replays, and the papers' experiments."""
