"""What wildtext adds to Kedro: environments, checked parameters, staleness and tracking."""
