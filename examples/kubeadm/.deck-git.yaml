# What the workflows cannot show: who runs which scenario, and on what.
scenarios:
  control-plane:
    hosts: [cp-1]
    os: [debian, rhel]
    arch: [amd64]
  worker:
    hosts: [worker-1, worker-2]
    os: [debian, rhel]
    arch: [amd64]
  verify:
    hosts: [cp-1]
