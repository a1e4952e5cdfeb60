"""Telling a person from a picture of one, by how the face moves."""
