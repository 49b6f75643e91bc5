"""What plays an episode's function: see studies/python for the side that asks the models."""
