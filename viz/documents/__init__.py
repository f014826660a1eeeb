"""What the public calls return: a picture, a walkthrough or a handout, to show or to save."""
