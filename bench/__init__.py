"""Times opweave beside memcpy and its peers. Run it as `bench/run`, or as `python -m bench`."""
