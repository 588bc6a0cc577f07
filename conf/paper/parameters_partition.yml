partition:
  open_share: 0.02
