# A bootdiff baseline. Edit it freely: `bootdiff accept` keeps comments and stage names.
schema: 1
name: platform
learned-from: 3
evidence:
- log
- audit
- objects
kubernetes: v1.34.3
feature-gates: []
service-cidrs:
- 10.96.0.0/12
addresses:
  default/kubernetes: 10.96.0.1
  kube-system/kube-dns: 10.96.0.10

admission:
  mutating:
  - NamespaceLifecycle
  - LimitRanger
  - ServiceAccount
  - NodeRestriction
  - TaintNodesByCondition
  - Priority
  - DefaultTolerationSeconds
  - DefaultStorageClass
  - StorageObjectInUseProtection
  - RuntimeClass
  - DefaultIngressClass
  - PodTopologyLabels
  - MutatingAdmissionPolicy
  - MutatingAdmissionWebhook
  validating:
  - LimitRanger
  - ServiceAccount
  - PodSecurity
  - Priority
  - PersistentVolumeClaimResize
  - RuntimeClass
  - CertificateApproval
  - CertificateSigning
  - ClusterTrustBundleAttest
  - CertificateSubjectRestriction
  - ValidatingAdmissionPolicy
  - ValidatingAdmissionWebhook
  - ResourceQuota

stages:
- name: api-server
  takes: 1.4s..7.2s
  apis:
  - admissionregistration.k8s.io/v1
  - apiextensions.k8s.io/v1
  - apiregistration.k8s.io/v1
  - apps/v1
  - authentication.k8s.io/v1
  - authorization.k8s.io/v1
  - autoscaling/v1
  - autoscaling/v2
  - batch/v1
  - certificates.k8s.io/v1
  - coordination.k8s.io/v1
  - discovery.k8s.io/v1
  - events.k8s.io/v1
  - flowcontrol.apiserver.k8s.io/v1
  - networking.k8s.io/v1
  - node.k8s.io/v1
  - policy/v1
  - rbac.authorization.k8s.io/v1
  - resource.k8s.io/v1
  - scheduling.k8s.io/v1
  - storage.k8s.io/v1
  - v1

- name: core services + Cilium + cert-manager + 1 more
  takes: 5.7s..24.7s
  crds:
    acme.cert-manager.io/v1: 2
    cert-manager.io/v1: 4
    cilium.io/v2: 5
    cilium.io/v2alpha1: 1
    monitoring.coreos.com/v1: 6
    monitoring.coreos.com/v1alpha1: 1
  services:
  - cert-manager/cert-manager
  - cert-manager/cert-manager-webhook
  - default/kubernetes
  - kube-system/hubble-peer
  - kube-system/hubble-relay
  - kube-system/kube-dns
  resources:
  - controllerrevisions.apps
  - daemonsets.apps
  - deployments.apps
  - endpoints
  - endpointslices.discovery.k8s.io
  - jobs.batch
  - leases.coordination.k8s.io
  - namespaces
  - prometheuses.monitoring.coreos.com
  - replicasets.apps
  - rolebindings.rbac.authorization.k8s.io
  - roles.rbac.authorization.k8s.io
  - serviceaccounts
  - servicemonitors.monitoring.coreos.com

- name: monitoring
  takes: 1.2s..7.1s
  services:
  - monitoring/grafana
  - monitoring/kube-state-metrics
  - monitoring/prometheus-operator

- name: MetalLB + volume snapshots + Ceph CSI + 1 more
  takes: 4.4s..12.6s
  crds:
    argoproj.io/v1alpha1: 3
    metallb.io/v1beta1: 4
    metallb.io/v1beta2: 1
    snapshot.storage.k8s.io/v1: 3
  services:
  - argocd/argocd-redis
  - argocd/argocd-repo-server
  - argocd/argocd-server
  - ceph-csi/rbd-provisioner-metrics
  - metallb-system/metallb-webhook-service
  resources:
  - statefulsets.apps

- name: smoke-*
  takes: 2.3s..5.8s
  services:
  - smoke-*/echo-*

objects:
  Argo CD:
    services:
    - argocd/argocd-application-controller
    - argocd/argocd-redis
    - argocd/argocd-repo-server
    - argocd/argocd-server
    releases:
      argocd/argo-cd: {chart: 8.5.8, app: v3.1.8, ready: true}
    definitions:
      applications.argoproj.io: {versions: [v1alpha1], stored: v1alpha1, scope: Namespaced, schema: e4ea010b}
      applicationsets.argoproj.io: {versions: [v1alpha1], stored: v1alpha1, scope: Namespaced, schema: fa3544c9}
      appprojects.argoproj.io: {versions: [v1alpha1], stored: v1alpha1, scope: Namespaced, schema: 5005f01b}
    workloads:
      argocd/argocd-application-controller: {type: StatefulSet, images: ["quay.io/argoproj/argocd:v3.1.8"], ready: true}
      argocd/argocd-redis: {type: Deployment, images: ["redis:7.2.8-alpine"], ready: true}
      argocd/argocd-repo-server: {type: Deployment, images: ["quay.io/argoproj/argocd:v3.1.8"], ready: true}
      argocd/argocd-server: {type: Deployment, images: ["quay.io/argoproj/argocd:v3.1.8"], ready: true}
  Ceph CSI:
    services:
    - ceph-csi/rbd-provisioner-metrics
    releases:
      ceph-csi/ceph-csi-rbd: {chart: 3.15.0, app: 3.15.0, ready: true}
    workloads:
      ceph-csi/rbd-nodeplugin: {type: DaemonSet, images: ["quay.io/cephcsi/cephcsi:v3.15.0"], ready: true}
      ceph-csi/rbd-provisioner:
        type: Deployment
        images:
        - quay.io/cephcsi/cephcsi:v3.15.0
        - registry.k8s.io/sig-storage/csi-provisioner:v5.2.0
        ready: true
  Cilium:
    services:
    - kube-system/cilium-agent
    - kube-system/hubble-peer
    - kube-system/hubble-relay
    releases:
      kube-system/cilium: {chart: 1.18.2, app: 1.18.2, ready: true}
    definitions:
      ciliumcidrgroups.cilium.io: {versions: [v2, v2alpha1], stored: v2, scope: Cluster, schema: e839c612}
      ciliumendpoints.cilium.io: {versions: [v2], stored: v2, scope: Namespaced, schema: '72858633'}
      ciliumidentities.cilium.io: {versions: [v2], stored: v2, scope: Cluster, schema: 45bda841}
      ciliumnetworkpolicies.cilium.io: {versions: [v2], stored: v2, scope: Namespaced, schema: 7b53e54d}
      ciliumnodes.cilium.io: {versions: [v2], stored: v2, scope: Cluster, schema: '83956914'}
    workloads:
      kube-system/cilium:
        type: DaemonSet
        images:
        - quay.io/cilium/cilium:v1.18.2@sha256:5c1e70ab5c1e
        ready: true
      kube-system/cilium-operator:
        type: Deployment
        images:
        - quay.io/cilium/operator-generic:v1.18.2
        ready: true
      kube-system/hubble-relay: {type: Deployment, images: ["quay.io/cilium/hubble-relay:v1.18.2"], ready: true}
  Kubernetes:
    workloads:
      kube-system/kube-apiserver:
        type: StaticPod
        images:
        - registry.k8s.io/kube-apiserver:v1.34.3
        ready: true
      kube-system/kube-controller-manager:
        type: StaticPod
        images:
        - registry.k8s.io/kube-controller-manager:v1.34.3
        ready: true
      kube-system/kube-proxy: {type: DaemonSet, images: ["registry.k8s.io/kube-proxy:v1.34.3"], ready: true}
      kube-system/kube-scheduler:
        type: StaticPod
        images:
        - registry.k8s.io/kube-scheduler:v1.34.3
        ready: true
    nodes:
      control-plane: {count: 1, kubelet: [v1.34.3], ready: true}
      worker: {count: 2, kubelet: [v1.34.3], ready: true}
    flags:
      --advertise-address: '*'
      --allow-privileged: 'true'
      --audit-log-path: '*'
      --audit-policy-file: '*'
      --authorization-mode: Node,RBAC
      --client-ca-file: '*'
      --enable-admission-plugins: NodeRestriction
      --enable-bootstrap-token-auth: 'true'
      --etcd-servers: '*'
      --kubelet-preferred-address-types: InternalIP,ExternalIP,Hostname
      --proxy-client-cert-file: '*'
      --proxy-client-key-file: '*'
      --requestheader-allowed-names: '*'
      --requestheader-client-ca-file: '*'
      --requestheader-extra-headers-prefix: X-Remote-Extra-
      --requestheader-group-headers: X-Remote-Group
      --requestheader-username-headers: X-Remote-User
      --secure-port: '6443'
      --service-account-issuer: '*'
      --service-account-key-file: '*'
      --service-account-signing-key-file: '*'
      --service-cluster-ip-range: 10.96.0.0/12
      --tls-cert-file: '*'
      --tls-private-key-file: '*'
  MetalLB:
    services:
    - metallb-system/metallb-webhook-service
    definitions:
      bfdprofiles.metallb.io: {versions: [v1beta1], stored: v1beta1, scope: Namespaced, schema: 6aa84c4c}
      bgppeers.metallb.io:
        versions:
        - v1beta1
        - v1beta2
        stored: v1beta2
        scope: Namespaced
        schema: 2930b69c
      ipaddresspools.metallb.io: {versions: [v1beta1], stored: v1beta1, scope: Namespaced, schema: c954297a}
      l2advertisements.metallb.io: {versions: [v1beta1], stored: v1beta1, scope: Namespaced, schema: 6d3f3022}
    workloads:
      metallb-system/controller: {type: Deployment, images: ["quay.io/metallb/controller:v0.15.2"], ready: true}
      metallb-system/speaker: {type: DaemonSet, images: ["quay.io/metallb/speaker:v0.15.2"], ready: true}
    webhooks:
      pools.metallb.io: {failure-policy: Fail, phases: [validating]}
  cert-manager:
    services:
    - cert-manager/cert-manager
    - cert-manager/cert-manager-webhook
    releases:
      cert-manager/cert-manager: {chart: v1.18.2, app: v1.18.2, ready: true}
    definitions:
      certificaterequests.cert-manager.io: {versions: [v1], stored: v1, scope: Namespaced, schema: 840ccccd}
      certificates.cert-manager.io: {versions: [v1], stored: v1, scope: Namespaced, schema: 7dcc14e5}
      challenges.acme.cert-manager.io: {versions: [v1], stored: v1, scope: Namespaced, schema: aac1f892}
      clusterissuers.cert-manager.io: {versions: [v1], stored: v1, scope: Cluster, schema: b944be1e}
      issuers.cert-manager.io: {versions: [v1], stored: v1, scope: Namespaced, schema: b944be1e}
      orders.acme.cert-manager.io: {versions: [v1], stored: v1, scope: Namespaced, schema: 331df2cb}
    workloads:
      cert-manager/cert-manager:
        type: Deployment
        images:
        - quay.io/jetstack/cert-manager-controller:v1.18.2
        ready: true
      cert-manager/cert-manager-cainjector:
        type: Deployment
        images:
        - quay.io/jetstack/cert-manager-cainjector:v1.18.2
        ready: true
      cert-manager/cert-manager-webhook:
        type: Deployment
        images:
        - quay.io/jetstack/cert-manager-webhook:v1.18.2
        ready: true
    webhooks:
      webhook.cert-manager.io: {failure-policy: Fail, phases: [mutating, validating]}
  core services:
    services:
    - default/kubernetes
    - kube-system/kube-dns
    workloads:
      kube-system/coredns:
        type: Deployment
        images:
        - registry.k8s.io/coredns/coredns:v1.12.1
        ready: true
  etcd:
    workloads:
      kube-system/etcd: {type: StaticPod, images: ["registry.k8s.io/etcd:3.4.16-0"], ready: true}
  monitoring:
    services:
    - monitoring/grafana
    - monitoring/kube-state-metrics
    - monitoring/node-exporter
    - monitoring/prometheus-operated
    - monitoring/prometheus-operator
    releases:
      monitoring/kube-prometheus-stack: {chart: 77.12.0, app: v0.85.0, ready: true}
    definitions:
      alertmanagers.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: 87cee95a}
      podmonitors.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: 477d23af}
      probes.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: 04334fa4}
      prometheuses.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: 9f39186c}
      prometheusrules.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: 7077e9b0}
      scrapeconfigs.monitoring.coreos.com: {versions: [v1alpha1], stored: v1alpha1, scope: Namespaced, schema: b8b10e6a}
      servicemonitors.monitoring.coreos.com: {versions: [v1], stored: v1, scope: Namespaced, schema: a181bec8}
    workloads:
      monitoring/grafana:
        type: Deployment
        images:
        - grafana/grafana:12.1.1
        - quay.io/kiwigrid/k8s-sidecar:1.30.10
        ready: true
      monitoring/kube-state-metrics:
        type: Deployment
        images:
        - registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.17.0
        ready: true
      monitoring/node-exporter:
        type: DaemonSet
        images:
        - quay.io/prometheus/node-exporter:v1.9.1
        ready: true
      monitoring/prometheus-main:
        type: StatefulSet
        images:
        - quay.io/prometheus/prometheus:v3.6.0
        ready: true
      monitoring/prometheus-operator:
        type: Deployment
        images:
        - quay.io/prometheus-operator/prometheus-operator:v0.85.0
        ready: true
    webhooks:
      rules.monitoring.coreos.com: {failure-policy: Fail, phases: [validating]}
  volume snapshots:
    definitions:
      volumesnapshotclasses.snapshot.storage.k8s.io: {versions: [v1], stored: v1, scope: Cluster, schema: 8d80c582}
      volumesnapshotcontents.snapshot.storage.k8s.io: {versions: [v1], stored: v1, scope: Cluster, schema: 9380c75f}
      volumesnapshots.snapshot.storage.k8s.io: {versions: [v1], stored: v1, scope: Namespaced, schema: 1d5bcd84}
