"""The other methods of the LoT-insts paper, one a file."""
