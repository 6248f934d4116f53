"""Runs student code in a confined fork, and brings back nothing but data.

Trusted side: `client`, `requests`. Between the two: `warden`, `confine`, `replies`.
Confined side: `server`, `kernel`.
"""
