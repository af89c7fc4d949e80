"""How the shipped model is made. `make model` runs it all; docs/model.md gives the method."""
