"""The mathematics. Arrays in, arrays out: no camera, SQL or drawing. Samples are rows."""
