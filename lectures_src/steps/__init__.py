"""The book's equations, as functions on arrays. Every fit runs these very lines.

An E-step may whiten and batch the rows as it likes (that is done in ``_families``), but
it hands the M-step a plain record of expected sufficient statistics.

Arrays hold all K components at once, on their first axis; a single Gaussian has K = 1.
A batch of n rows is stored as d x n, so that each is the column vector x of the
formulas. ``A.mT`` transposes every matrix in a stack.
"""
