"""The AutoDV paper's method: graphs, networks, teachers, shards and losses."""
