steps:
  - id: turn-swap-off
    kind: Swap
    spec:
      disable: true
      persist: true

  - id: load-kernel-modules
    kind: KernelModule
    spec:
      names: [overlay, br_netfilter]

  - id: forward-pod-traffic
    kind: Sysctl
    spec:
      writeFile: /etc/sysctl.d/90-kubernetes.conf
      apply: true
      values:
        net.bridge.bridge-nf-call-iptables: "1"
        net.ipv4.ip_forward: "1"

  - id: check-kernel
    kind: CheckHost
    spec:
      checks: [kernelModules, swap]
