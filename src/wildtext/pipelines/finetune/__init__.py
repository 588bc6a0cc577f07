"""Stage 6: fit the classifier, the contrastive model, Naive Bayes and the matcher."""
