---
DOCUMENTATION:
  name: _play_hosts
  short_description: The Cinder hosts and the load balancers
  description: [Private to the collection's roles. It may change in any release.]
