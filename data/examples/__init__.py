"""Small simulated recordings for the manual."""
