"""The notations that several exports share: tagged text, XML, JSON and tables."""
