---
# The collection as an operator installs it, from the previous supported release to the newest.
# The tests read those two from the list of supported releases, so they start their own labs.
scenario:
  test_sequence: [verify, destroy]
