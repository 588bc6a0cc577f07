"""Readers of the mentions in MAG, OpenAlex and the LoT-insts release, and the synthetic sample."""
