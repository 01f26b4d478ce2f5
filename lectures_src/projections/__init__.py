"""The forms of PCA that EM does not fit. ``lectures_src`` exports them."""
