"""The LoT-insts paper's other methods, and ablations of the character model."""
