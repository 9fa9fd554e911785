---
# The collection needs no other collection, so that it installs offline. Its Python needs are in requirements.txt.
collections: []
