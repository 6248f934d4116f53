"""The classes that `nbgrader_config.py` hands to stock nbgrader and Formgrader."""
