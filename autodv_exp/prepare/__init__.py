"""Tables, counts, texts and images to features."""
