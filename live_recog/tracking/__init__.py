"""Following faces from frame to frame, and gathering evidence about each."""
