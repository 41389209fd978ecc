"""The shipped model beside its peers: scores, pictures, time and memory."""
