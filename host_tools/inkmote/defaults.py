"""Defaults that the API and the command line's help share."""

SHIPPED_PREFIX = "shipped:"  # before a name, whatever the working folder holds
DEFAULT_MODEL = f"{SHIPPED_PREFIX}latin"
REAL_SHARE = 0.5  # of training lines, when there are real ones
FINE_TUNING_MINUTES = 10.0
LEAST_CONFIDENCE = 0.8  # of a field's value
MAX_LOSS = 0.5  # points of CER that int8 may add
SYNTH_COUNT = 100
