"""One writer for each file format, and the player's assets."""
