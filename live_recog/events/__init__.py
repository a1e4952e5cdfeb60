"""Arrivals and departures, and the listeners that store and publish them."""
