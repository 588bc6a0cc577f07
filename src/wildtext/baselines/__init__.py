"""The other methods of the LoT-insts paper, one a file. docs/lotinsts.md says how to add one."""
