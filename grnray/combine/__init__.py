"""Checking the posterior against the data at hand: decoys, common causes and look-alikes."""
