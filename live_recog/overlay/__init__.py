"""Drawing on frames: text, labels and the panel that shows how a decision was made."""
