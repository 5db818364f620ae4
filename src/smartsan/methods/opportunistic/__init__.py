"""Recommenders for devices that exchange data when they meet (the survey's section 5).

A `Device` is a state machine with no I/O. The replay and the live agents both drive it.
"""
