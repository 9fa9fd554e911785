---
ancestor: null
releases:
  0.1.0:
    release_date: "2027-01-02"
    changes:
      release_summary: The first release.
