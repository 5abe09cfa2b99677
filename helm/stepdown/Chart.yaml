apiVersion: v2
name: stepdown
description: Sizes CI pods as they are admitted, and gives back the nodes that builds do not need.
type: application
version: 0.3.0
appVersion: 0.3.0
# The first release that has matchConditions on by default.
kubeVersion: ">=1.28.0-0"
keywords: [ci, tekton, autoscaler, admission-webhook, limitrange]
