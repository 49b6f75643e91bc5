# For a trial on one small node: one pod of each service, which together ask for 0.5 CPUs and 1.5 GiB.
# An upgrade asks for as much again, until the old pods have gone.

api:
  replicas: 1
  resources: { requests: { cpu: 100m, memory: 512Mi } }

worker:
  replicas: 1
  resources: { requests: { cpu: 200m, memory: 512Mi } }

relay:
  resources: { requests: { cpu: 100m } }

projector:
  replicas: 1
  resources: { requests: { cpu: 100m } }

# With python.image, a host asks for 0.2 CPUs and 512 MiB more.
python:
  replicas: 1
  resources: { requests: { cpu: 200m, memory: 512Mi } }
