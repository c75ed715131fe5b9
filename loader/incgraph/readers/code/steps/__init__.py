"""The steps of a load, which `load.facts` puts in order."""
