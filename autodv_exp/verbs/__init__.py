"""What can be done with a map: each module takes `MappedRows`, and gives new ones or a table. `Atlas` joins them."""
