---
# A release gets the dependencies of its day: nothing published after `dependencies_until`.
cinder:
  "25": {version: 25.3.1, dependencies_until: "2024-10-03"}
  "26": {version: 26.3.0, dependencies_until: "2025-04-03"}
  "27": {version: 27.0.0, dependencies_until: "2025-10-02"}
  "28": {version: 28.0.0, dependencies_until: "2026-04-02"}
  "29": {version: 29.0.0, dependencies_until: "2026-10-02"}
keystone: {version: 26.0.0, dependencies_until: "2024-10-03"}
