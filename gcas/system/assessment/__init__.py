"""Module 3: whether to warn, to fly up and to hand back."""
