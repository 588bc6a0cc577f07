# Appendix A. False or null switches a rule off.
cleaning:
  to_ascii: true  # 1: also decodes HTML entities
  lowercase: true  # 2
  blank_controls: true  # 3: also MAG's #N#, #R# and #TAB#
  blank_tags: true  # 4
  # 5: Table 6. Any other character becomes a space.
  alphabet: 'abcdefghijklmnopqrstuvwxyz0123456789 "#&''()*,-.:;@\_{}'
  collapse_spaces: true  # 6
  strip: true  # 7
  min_letters: 2  # 8
  max_characters: 254  # 8
  max_words: 63  # 9
  # Your own rules, with RE2's patterns. They see the strings as rules 1 to 7 leave them.
  # replace: {postcodes: {pattern: '\b\d{5}\b', with: ' '}}
  # drop: {emails: '@'}

voting:
  majority: 0.5  # a label needs strictly more than this share of a string's occurrences

audit:
  enabled: false  # drop the strings whose labels `wildtext audit` doubts
  above: 0.5  # the chance that a label is wrong
