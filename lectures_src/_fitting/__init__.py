"""From a call to a ``Fit``: settings, starts, the search, and the result."""
