"""Experiments: a table of stimuli in, a result to publish out."""
