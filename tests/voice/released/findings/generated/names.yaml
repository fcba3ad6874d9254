# Each entry under people, places and terms is a name and its replacement.
# Change a replacement, or add a name; leave its replacement empty to have one chosen.
# To leave a word unchanged, list it under keep: a name that is only deleted is found again.
schema: 1
language: en
keep:
people:
  Brunswick: Gifford
  Dawson: Keating
  Eleanor: Eva
  Hartley: Weston
  Henry: Simeon
  Margaret: Marian
  Thomas: Denis
places:
  Bristol: Woodcombe
  London: Beckborough
  Norwich: Stockstead
terms:
ordinary:
