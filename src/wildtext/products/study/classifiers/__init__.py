"""The three classifiers of the study, behind one interface."""
