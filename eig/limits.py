"""Input past these limits is refused. `docs/limits.md` gives the reasons."""

MAX_CHARACTERS = 1_000_000
MAX_EVENTS = 5_000
MAX_WORDS_TO_DETECT = 20_000
MAX_FILE_BYTES = 2**28
MAX_LINE_CHARACTERS = 2**26
