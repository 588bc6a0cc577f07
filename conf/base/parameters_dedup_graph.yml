filtering:
  enabled: true

figure2:
  label: null  # the id or name of the class to draw; null picks one
  max_strings: 24
