"""The four generators of instance-dependent noise in section 5 of the product paper."""
