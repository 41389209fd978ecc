"""The heavy steps of a map: compiled loops for the CPU, and their torch twins for a GPU. `backend` is the way in."""
