cpu: 0.033
memory: 0.004
gpu: 0.7
machineTypes: {m5.xlarge: 0.19}
groups: {ci: 0.06}
