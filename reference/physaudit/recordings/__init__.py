"""Tables as people save them, and the trajectories in them."""
