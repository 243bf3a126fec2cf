# Run last, on cp-1.
version: v1alpha1
steps:
  - id: check-cluster
    kind: CheckKubernetesCluster
    spec:
      nodes:
        total: 3
        ready: 3
        controlPlaneReady: 1
      kubeSystem:
        readyPrefixMinimums:
          - {prefix: coredns-, minReady: 2}
          - {prefix: kube-proxy-, minReady: 3}
