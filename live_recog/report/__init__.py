"""The report: classic eigenface studies of the user's own faces, as one HTML page."""
