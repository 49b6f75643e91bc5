apiVersion: v2
name: murmur
description: Murmur's API, workers, relay and projectors, hosts of Python episodes, and pools of GPU model servers
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: '>=1.30.0-0'
