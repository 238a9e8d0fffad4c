"""Small pieces that every part of the method shares."""
