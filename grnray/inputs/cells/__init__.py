"""Single cells: pool them into courses, and weigh how they vary together around those."""
