"""Training on examples with answers: translators, classifiers and taggers."""
