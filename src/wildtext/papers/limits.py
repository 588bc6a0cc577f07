"""How much an export may hold. The docs state each."""

MAX_RECORD_CHARACTERS = 64_000_000  # a paper with 5,000 authors takes about 3 million
MAX_JSON_CHARACTERS = 256_000_000  # one page of an API's answer, which is held whole
MAX_ZIP_FILES = 100_000
MAX_ZIP_RATIO = 400  # unpacked to packed size
ZIP_ALLOWANCE = 64_000_000  # bytes that a zip may unpack to at any ratio
MAX_CORRESPONDENCE = 200  # entries of one paper; each is compared with all its addresses
MAX_TIES = 200_000  # pairs of an author and an address, in one paper
MAX_LINKED = 100  # a paper's links grow with the square of its institutions
