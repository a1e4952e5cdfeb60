"""A scene and a cast that need no camera and no network."""
