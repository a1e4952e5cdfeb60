"""What measures the product. docs/accuracy.md and docs/performance.md give the commands."""
