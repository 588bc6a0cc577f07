# The corpus of `real`, with the paper's bare-character model at a size for one large GPU.
extends: real
