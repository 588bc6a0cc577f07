"""The other methods of the LoT-insts paper."""
