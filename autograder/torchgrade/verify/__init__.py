"""Proves a lab's graders: right answers keep their points and wrong ones lose them."""
