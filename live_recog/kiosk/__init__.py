"""The kiosk: a full-screen page and an HTTP API, served from the capture loop."""
