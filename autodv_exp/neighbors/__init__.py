"""Who is near whom: the metric's space, the search for neighbours, and the placement and novelty of new rows."""
