"""The compiled rules. Internal: the layout of a state may change in any release."""
