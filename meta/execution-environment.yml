---
version: 3
dependencies:
  python: requirements.txt
