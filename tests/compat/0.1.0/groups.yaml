groups: [{name: ci, cpu: 4, memory: 16Gi, min: 0, max: 10}]
