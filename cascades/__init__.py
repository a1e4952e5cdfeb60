"""Pixels into aligned faces: detection, landmark regression and the fixed-size grey crop."""
