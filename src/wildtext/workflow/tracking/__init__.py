"""All that talks to MLflow. Importing it takes seconds, so it is imported where it is used."""
