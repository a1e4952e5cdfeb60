"""Faces into a gallery of people: photo reading, snapshot quality, guided capture and storage."""
