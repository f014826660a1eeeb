"""The public calls return these: a picture, a walkthrough or a handout, to show or to save."""
