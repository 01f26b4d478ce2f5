"""Fast E-steps, which feed the M-steps of ``steps``. All work in standard units."""
