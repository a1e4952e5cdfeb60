"""Video in and out: cameras, streams, recordings, the writer, and hiding passwords in URLs."""
