"""The grading engine and its command. It knows no lab."""
