"""One script for each lesson. Copy one, change it, and run it with Python."""
