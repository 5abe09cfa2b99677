# Fields that each output must go on having, with an example of their type. A list stands for its items together.
plan:
  nodes:
  - name: ""
    group: ""
    state: ""
    reason: ""
    message: ""
    utilization: 0
    since: ""
    due: ""
    blockers: [{pod: "", reason: "", message: "", ageSeconds: 0}]
    moves: [{pod: "", to: ""}]
  scaleUp: []
  unhelped: []
  remove: []
  removals: []
  groups: []
  time: ""
explain node:
  nodes: [{name: "", group: "", state: "", utilization: 0, since: "", due: "", blockers: [], moves: []}]
explain pod:
  pods:
  - pod: ""
    fits: []
    fitsByPreempting: []
    reasons: [{type: "", resource: "", required: "", available: "", evenIfEmpty: true, message: "", nodes: [""]}]
admit:
  pods:
  - pod: ""
    outcome: ""
    changes: [{container: "", resource: "", field: "", before: "", after: "", rule: ""}]
    before: {requests: {cpu: ""}, limits: {}, qosClass: ""}
    after: {requests: {cpu: ""}, limits: {}, qosClass: ""}
    warnings: []
    notes: []
admit -A:
  namespaces: [{namespace: "", pods: 0, alreadySized: 0, requests: {cpu: ""}, givenBack: {share: {cpu: ""}, peak: {cpu: ""}}}]
  total: {pods: 0, alreadySized: 0, requests: {cpu: ""}, givenBack: {share: {cpu: ""}, peak: {cpu: ""}}}
/status:
  nodes: [{name: "", group: "", state: "", utilization: 0, blockers: [], moves: []}]
  groups: [{name: "", min: 0, max: 0, target: 0, ready: 0, upcoming: 0, healthy: true}]
  removals: [{node: "", ended: "", result: "", message: ""}]
  scaleUp: []
  unhelped: []
  remove: []
  time: ""
/status before a scale-up:
  scaleUp: [{group: "", add: 0, pods: [""]}]
  unhelped: [{pods: [""], message: ""}]
/status before a removal:
  remove: [{node: "", empty: true}]
