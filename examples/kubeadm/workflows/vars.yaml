all:
  kubernetes:
    version: v1.34.1
    sha256:
      kubeadm: 20654fd7c5155057af5c30b86c52c9ba169db6229eee6ac7abab4309df4172e7
      kubectl: 7721f265e18709862655affba5343e85e1980639395d5754473dafaadcaa69e3
      kubelet: 5a72c596c253ea0b0e5bcc6f29903fd41d1d542a7cadf3700c165a2a041a8d82
  containerd:
    version: 2.1.9
    sha256: d52dec99dd13e63c6a24f292936c15f929ad826be1ce39d7a77a3d840b1a2299
  runc:
    version: v1.3.6
    sha256: 3f3921dbbee7723e9868f97e88e51ffc910206e3ba55646e74d93d24ea76023c
  cniPlugins:
    version: v1.8.0
    sha256: ab3bda535f9d90766cccc90d3dddb5482003dd744d7f22bcf98186bf8eea8be6

  # What `kubeadm config images list` prints for this version.
  pauseImage: registry.k8s.io/pause:3.10.1
  images:
    - "registry.k8s.io/kube-apiserver:{{ .vars.kubernetes.version }}"
    - "registry.k8s.io/kube-controller-manager:{{ .vars.kubernetes.version }}"
    - "registry.k8s.io/kube-scheduler:{{ .vars.kubernetes.version }}"
    - "registry.k8s.io/kube-proxy:{{ .vars.kubernetes.version }}"
    - registry.k8s.io/coredns/coredns:v1.12.1
    - registry.k8s.io/etcd:3.6.4-0
    - "{{ .vars.pauseImage }}"

  debian:
    release: "12"
    packages: [conntrack, iproute2, iptables, sudo]
  rhel:
    release: "9"
    packages: [conntrack-tools, iproute, iptables-nft, sudo]

  joinFile: /etc/kubernetes/join-command
  podNetwork: 10.244.0.0/16
  # The nodes share a subnet, so static routes are all the pod network needs.
  podRoutes:
    - {pods: 10.244.0.0/24, via: 192.168.40.10}
    - {pods: 10.244.1.0/24, via: 192.168.40.21}
    - {pods: 10.244.2.0/24, via: 192.168.40.22}

hosts:
  cp-1:
    address: 192.168.40.10
  worker-1:
    address: 192.168.40.21
  worker-2:
    address: 192.168.40.22
