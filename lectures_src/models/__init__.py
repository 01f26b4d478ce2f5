"""Frozen parameters, and what a reader asks of them. ``lectures_src`` exports them."""
