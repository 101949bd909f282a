"""Guards, intermediate values and text formatting, which every model uses."""
