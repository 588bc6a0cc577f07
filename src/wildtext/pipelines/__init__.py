"""One folder a stage: pipeline.py wires, nodes.py adapts."""
