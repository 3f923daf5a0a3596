"""The views of units: recurrent cells and feed-forward neurons alike."""
