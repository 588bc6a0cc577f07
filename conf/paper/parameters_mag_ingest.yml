sources:
  # A folder with a MAG dump's two files, or the LoT-insts release
  mentions: $WILDTEXT_DATA
