"""How much an export may hold. docs/explanation/papers.md states each."""

MAX_RECORD_CHARACTERS = 64_000_000  # a paper with 5,000 authors takes about 3 million
MAX_JSON_CHARACTERS = 256_000_000  # one page of an API's answer, which is held whole
MAX_TIES = 200_000  # pairs of an author and an address, in one paper
MAX_LINKED = 100  # a paper's links grow with the square of its institutions
