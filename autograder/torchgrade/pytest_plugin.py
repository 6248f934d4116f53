"""Runs a lab's graders under plain pytest."""
