"""Here is one writer for each file format, with the player's assets."""
