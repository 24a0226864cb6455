# A bootdiff baseline. Edit it freely: `bootdiff accept` keeps comments and stage names.
schema: 1
name: platform
learned-from: 3
evidence:
- log
- audit
- objects
settings-of:
- APIService
- CustomResourceDefinition
- DaemonSet
- Deployment
- MutatingWebhookConfiguration
- Namespace
- Service
- StatefulSet
- StorageClass
- ValidatingWebhookConfiguration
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

- name: core services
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

- name: Argo CD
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
        - csi-provisioner=registry.k8s.io/sig-storage/csi-provisioner:v5.2.0
        - csi-rbdplugin=quay.io/cephcsi/cephcsi:v3.15.0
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
      etcd/--advertise-client-urls: '*'
      etcd/--data-dir: '*'
      etcd/--listen-client-urls: '*'
      etcd/--listen-peer-urls: '*'
      kube-controller-manager/--allocate-node-cidrs: 'true'
      kube-controller-manager/--cluster-cidr: 10.244.0.0/16
      kube-controller-manager/--cluster-signing-cert-file: '*'
      kube-controller-manager/--cluster-signing-key-file: '*'
      kube-controller-manager/--controllers: =*,bootstrapsigner,tokencleaner
      kube-controller-manager/--flex-volume-plugin-dir: '*'
      kube-controller-manager/--kubeconfig: '*'
      kube-controller-manager/--leader-elect-retry-period: 1s
      kube-controller-manager/--node-monitor-period: 1s
      kube-controller-manager/--root-ca-file: '*'
      kube-controller-manager/--secure-port: '0'
      kube-controller-manager/--service-account-private-key-file: '*'
      kube-controller-manager/--use-service-account-credentials: 'true'
      kube-scheduler/--kubeconfig: '*'
      kube-scheduler/--secure-port: '0'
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
        - dashboards=quay.io/kiwigrid/k8s-sidecar:1.30.10
        - grafana=grafana/grafana:12.1.1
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

startups:
  Job cert-manager/cert-manager-startupapicheck: {created: 7.0s..35.0s, takes: 1.0s..4.0s}
  Job monitoring/kube-prometheus-stack-admission-create: {created: 6.0s..34.0s, takes: 2.0s..4.0s}
  Node control-plane: {created: 1.0s..8.0s, takes: 10.0s..20.0s, phases: {not-ready: 20s}}
  Node worker: {created: 9.0s..23.0s, takes: 2.0s..5.0s}
  Pod kube-system/etcd: {created: 3.0s..14.0s, takes: 0.0s..1.0s}
  Pod kube-system/kube-apiserver: {created: 3.0s..14.0s, takes: 0.0s..0.0s}
  Pod kube-system/kube-controller-manager: {created: 3.0s..14.0s, takes: 0.0s..1.0s}
  Pod kube-system/kube-scheduler: {created: 3.0s..14.0s, takes: 0.0s..1.0s}
  argocd/argocd-application-controller: {created: 18.0s..50.0s, takes: 1.0s..2.0s}
  argocd/argocd-redis: {created: 18.0s..50.0s, takes: 0.0s..2.0s}
  argocd/argocd-repo-server: {created: 18.0s..50.0s, takes: 0.0s..2.0s}
  argocd/argocd-server: {created: 18.0s..50.0s, takes: 0.0s..2.0s}
  ceph-csi/rbd-nodeplugin: {created: 16.0s..47.0s, takes: 1.0s..2.0s}
  ceph-csi/rbd-provisioner: {created: 16.0s..47.0s, takes: 1.0s..2.0s}
  cert-manager/cert-manager: {created: 6.0s..32.0s, takes: 1.0s..2.0s}
  cert-manager/cert-manager-cainjector: {created: 6.0s..32.0s, takes: 1.0s..2.0s}
  cert-manager/cert-manager-webhook: {created: 6.0s..32.0s, takes: 1.0s..2.0s}
  kube-system/cilium: {created: 5.0s..19.0s, takes: 1.0s..5.0s}
  kube-system/cilium-operator: {created: 5.0s..19.0s, takes: 1.0s..6.0s}
  kube-system/coredns: {created: 4.0s..17.0s, takes: 2.0s..8.0s}
  kube-system/hubble-relay: {created: 5.0s..19.0s, takes: 2.0s..8.0s}
  kube-system/kube-proxy: {created: 4.0s..17.0s, takes: 1.0s..5.0s}
  metallb-system/controller: {created: 15.0s..42.0s, takes: 1.0s..2.0s}
  metallb-system/speaker: {created: 15.0s..43.0s, takes: 1.0s..2.0s}
  monitoring/grafana: {created: 13.0s..38.0s, takes: 0.0s..2.0s}
  monitoring/kube-state-metrics: {created: 13.0s..38.0s, takes: 1.0s..3.0s}
  monitoring/node-exporter: {created: 13.0s..38.0s, takes: 2.0s..2.0s}
  monitoring/prometheus-main: {created: 16.0s..42.0s, takes: 2.0s..4.0s}
  monitoring/prometheus-operator: {created: 13.0s..38.0s, takes: 1.0s..3.0s}
  smoke-*/echo-*: {created: 21.0s..56.0s, takes: 1.0s..1.0s}

settings:
  Argo CD:
    CustomResourceDefinition applications.argoproj.io: {names.kind: Application, subresources.status: "{}"}
    CustomResourceDefinition applicationsets.argoproj.io: {names.kind: ApplicationSet, subresources.status: "{}"}
    CustomResourceDefinition appprojects.argoproj.io: {names.kind: AppProject, subresources.status: "{}"}
    Deployment argocd/argocd-redis:
      containers[redis].resources.requests.cpu: 10m
      containers[redis].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      selector.matchLabels[app.kubernetes.io/name]: argocd-redis
      serviceAccountName: argocd-redis
      template.labels[app.kubernetes.io/name]: argocd-redis
    Deployment argocd/argocd-repo-server:
      containers[repo-server].resources.requests.cpu: 10m
      containers[repo-server].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      selector.matchLabels[app.kubernetes.io/name]: argocd-repo-server
      serviceAccountName: argocd-repo-server
      template.labels[app.kubernetes.io/name]: argocd-repo-server
    Deployment argocd/argocd-server:
      containers[server].resources.requests.cpu: 10m
      containers[server].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      selector.matchLabels[app.kubernetes.io/name]: argocd-server
      serviceAccountName: argocd-server
      template.labels[app.kubernetes.io/name]: argocd-server
    Namespace argocd: {"labels[name]": argocd}
    Service argocd/argocd-application-controller:
      clusterIP: None
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      ports[main].port: 8082
      ports[main].targetPort: 8082
      selector[app.kubernetes.io/name]: argocd-application-controller
    Service argocd/argocd-redis:
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      ports[main].port: 6379
      ports[main].targetPort: 6379
      selector[app.kubernetes.io/name]: argocd-redis
    Service argocd/argocd-repo-server:
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      ports[main].port: 8081
      ports[main].targetPort: 8081
      selector[app.kubernetes.io/name]: argocd-repo-server
    Service argocd/argocd-server:
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      ports[main].port: 443
      ports[main].targetPort: 443
      selector[app.kubernetes.io/name]: argocd-server
    StatefulSet argocd/argocd-application-controller:
      containers[controller].resources.requests.cpu: 10m
      containers[controller].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: argo-cd
      labels[app.kubernetes.io/part-of]: argo-cd
      selector.matchLabels[app.kubernetes.io/name]: argocd-application-controller
      serviceAccountName: argocd-application-controller
      serviceName: argocd-application-controller
      template.labels[app.kubernetes.io/name]: argocd-application-controller
  Ceph CSI:
    DaemonSet ceph-csi/rbd-nodeplugin:
      containers[csi-rbdplugin].resources.requests.cpu: 10m
      containers[csi-rbdplugin].resources.requests.memory: 32Mi
      hostNetwork: true
      labels[app.kubernetes.io/instance]: ceph-csi-rbd
      labels[app.kubernetes.io/part-of]: ceph-csi-rbd
      priorityClassName: system-node-critical
      selector.matchLabels[app.kubernetes.io/name]: rbd-nodeplugin
      serviceAccountName: rbd-nodeplugin
      template.labels[app.kubernetes.io/name]: rbd-nodeplugin
      tolerations[*].operator: Exists
    Deployment ceph-csi/rbd-provisioner:
      containers[csi-provisioner].resources.requests.cpu: 10m
      containers[csi-provisioner].resources.requests.memory: 32Mi
      containers[csi-rbdplugin].resources.requests.cpu: 10m
      containers[csi-rbdplugin].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: ceph-csi-rbd
      labels[app.kubernetes.io/part-of]: ceph-csi-rbd
      replicas: 2
      selector.matchLabels[app.kubernetes.io/name]: rbd-provisioner
      serviceAccountName: rbd-provisioner
      template.labels[app.kubernetes.io/name]: rbd-provisioner
    Namespace ceph-csi:
      labels[name]: ceph-csi
      labels[pod-security.kubernetes.io/enforce]: privileged
    Service ceph-csi/rbd-provisioner-metrics:
      labels[app.kubernetes.io/instance]: ceph-csi-rbd
      labels[app.kubernetes.io/part-of]: ceph-csi-rbd
      ports[main].port: 8080
      ports[main].targetPort: 8080
      selector[app.kubernetes.io/name]: rbd-provisioner
    StorageClass ceph-block:
      allowVolumeExpansion: true
      labels[app.kubernetes.io/instance]: ceph-csi-rbd
      labels[app.kubernetes.io/part-of]: ceph-csi-rbd
      parameters.pool: kubernetes
      provisioner: rbd.csi.ceph.com
  Cilium:
    CustomResourceDefinition ciliumcidrgroups.cilium.io: {names.kind: CiliumCIDRGroup, subresources.status: "{}"}
    CustomResourceDefinition ciliumendpoints.cilium.io: {names.kind: CiliumEndpoint, subresources.status: "{}"}
    CustomResourceDefinition ciliumidentities.cilium.io: {names.kind: CiliumIdentity, subresources.status: "{}"}
    CustomResourceDefinition ciliumnetworkpolicies.cilium.io: {names.kind: CiliumNetworkPolicy, subresources.status: "{}"}
    CustomResourceDefinition ciliumnodes.cilium.io: {names.kind: CiliumNode, subresources.status: "{}"}
    DaemonSet kube-system/cilium:
      containers[cilium-agent].resources.requests.cpu: 10m
      containers[cilium-agent].resources.requests.memory: 32Mi
      hostNetwork: true
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      priorityClassName: system-node-critical
      selector.matchLabels[app.kubernetes.io/name]: cilium
      serviceAccountName: cilium
      template.labels[app.kubernetes.io/name]: cilium
      tolerations[*].operator: Exists
    Deployment kube-system/cilium-operator:
      containers[cilium-operator].resources.requests.cpu: 10m
      containers[cilium-operator].resources.requests.memory: 32Mi
      hostNetwork: true
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      selector.matchLabels[app.kubernetes.io/name]: cilium-operator
      serviceAccountName: cilium-operator
      template.labels[app.kubernetes.io/name]: cilium-operator
      tolerations[*].operator: Exists
    Deployment kube-system/hubble-relay:
      containers[hubble-relay].resources.requests.cpu: 10m
      containers[hubble-relay].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      selector.matchLabels[app.kubernetes.io/name]: hubble-relay
      serviceAccountName: hubble-relay
      template.labels[app.kubernetes.io/name]: hubble-relay
    Service kube-system/cilium-agent:
      clusterIP: None
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      ports[main].port: 9962
      ports[main].targetPort: 9962
      selector[app.kubernetes.io/name]: cilium
    Service kube-system/hubble-peer:
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      ports[main].port: 443
      ports[main].targetPort: 443
      selector[app.kubernetes.io/name]: cilium
    Service kube-system/hubble-relay:
      labels[app.kubernetes.io/instance]: cilium
      labels[app.kubernetes.io/part-of]: cilium
      ports[main].port: 80
      ports[main].targetPort: 80
      selector[app.kubernetes.io/name]: hubble-relay
  Kubernetes:
    DaemonSet kube-system/kube-proxy:
      containers[kube-proxy].command: /usr/local/bin/kube-proxy
      containers[kube-proxy].command[--config]: /var/lib/kube-proxy/config.conf
      containers[kube-proxy].command[--hostname-override]: $(NODE_NAME)
      containers[kube-proxy].env[NODE_NAME]: from fieldRef.fieldPath=spec.nodeName
      containers[kube-proxy].securityContext.privileged: true
      containers[kube-proxy].volumeMounts[/lib/modules].name: lib-modules
      containers[kube-proxy].volumeMounts[/lib/modules].readOnly: true
      containers[kube-proxy].volumeMounts[/run/xtables.lock].name: xtables-lock
      containers[kube-proxy].volumeMounts[/var/lib/kube-proxy].name: kube-proxy
      hostNetwork: true
      labels[k8s-app]: kube-proxy
      nodeSelector[kubernetes.io/os]: linux
      priorityClassName: system-node-critical
      selector.matchLabels.k8s-app: kube-proxy
      serviceAccountName: kube-proxy
      template.labels[k8s-app]: kube-proxy
      tolerations[*].operator: Exists
      volumes[kube-proxy].configMap.name: kube-proxy
      volumes[lib-modules].hostPath.path: /lib/modules
      volumes[xtables-lock].hostPath.path: /run/xtables.lock
      volumes[xtables-lock].hostPath.type: FileOrCreate
    Namespace default: {}
    Namespace kube-node-lease: {}
    Namespace kube-public: {}
    Namespace kube-system: {}
  MetalLB:
    CustomResourceDefinition bfdprofiles.metallb.io: {names.kind: BFDProfile, subresources.status: "{}"}
    CustomResourceDefinition bgppeers.metallb.io: {names.kind: BGPPeer, subresources.status: "{}"}
    CustomResourceDefinition ipaddresspools.metallb.io: {names.kind: IPAddressPool, subresources.status: "{}"}
    CustomResourceDefinition l2advertisements.metallb.io: {names.kind: L2Advertisement, subresources.status: "{}"}
    DaemonSet metallb-system/speaker:
      containers[speaker].resources.requests.cpu: 10m
      containers[speaker].resources.requests.memory: 32Mi
      hostNetwork: true
      labels[app.kubernetes.io/part-of]: metallb
      priorityClassName: system-node-critical
      selector.matchLabels[app.kubernetes.io/name]: speaker
      serviceAccountName: speaker
      template.labels[app.kubernetes.io/name]: speaker
      tolerations[*].operator: Exists
    Deployment metallb-system/controller:
      containers[controller].resources.requests.cpu: 10m
      containers[controller].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/part-of]: metallb
      selector.matchLabels[app.kubernetes.io/name]: controller
      serviceAccountName: controller
      template.labels[app.kubernetes.io/name]: controller
    Namespace metallb-system: {"labels[pod-security.kubernetes.io/enforce]": privileged}
    Service metallb-system/metallb-webhook-service:
      labels[app.kubernetes.io/part-of]: metallb
      ports[main].port: 443
      ports[main].targetPort: 443
      selector[app.kubernetes.io/name]: controller
    ValidatingWebhookConfiguration metallb-webhook-configuration:
      labels[app.kubernetes.io/part-of]: metallb
      webhooks[pools.metallb.io].admissionReviewVersions: v1
      webhooks[pools.metallb.io].clientConfig.service.name: metallb-webhook-service
      webhooks[pools.metallb.io].clientConfig.service.namespace: metallb-system
      webhooks[pools.metallb.io].clientConfig.service.path: /validating
      webhooks[pools.metallb.io].rules[ipaddresspools.metallb.io]: [CREATE, UPDATE]
      webhooks[pools.metallb.io].sideEffects: None
  cert-manager:
    CustomResourceDefinition certificaterequests.cert-manager.io: {names.kind: CertificateRequest, subresources.status: "{}"}
    CustomResourceDefinition certificates.cert-manager.io: {names.kind: Certificate, subresources.status: "{}"}
    CustomResourceDefinition challenges.acme.cert-manager.io: {names.kind: Challenge, subresources.status: "{}"}
    CustomResourceDefinition clusterissuers.cert-manager.io: {names.kind: ClusterIssuer, subresources.status: "{}"}
    CustomResourceDefinition issuers.cert-manager.io: {names.kind: Issuer, subresources.status: "{}"}
    CustomResourceDefinition orders.acme.cert-manager.io: {names.kind: Order, subresources.status: "{}"}
    Deployment cert-manager/cert-manager:
      containers[controller].resources.requests.cpu: 10m
      containers[controller].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      selector.matchLabels[app.kubernetes.io/name]: cert-manager
      serviceAccountName: cert-manager
      template.labels[app.kubernetes.io/name]: cert-manager
    Deployment cert-manager/cert-manager-cainjector:
      containers[cainjector].resources.requests.cpu: 10m
      containers[cainjector].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      selector.matchLabels[app.kubernetes.io/name]: cert-manager-cainjector
      serviceAccountName: cert-manager-cainjector
      template.labels[app.kubernetes.io/name]: cert-manager-cainjector
    Deployment cert-manager/cert-manager-webhook:
      containers[webhook].resources.requests.cpu: 10m
      containers[webhook].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      selector.matchLabels[app.kubernetes.io/name]: cert-manager-webhook
      serviceAccountName: cert-manager-webhook
      template.labels[app.kubernetes.io/name]: cert-manager-webhook
    MutatingWebhookConfiguration cert-manager-webhook:
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      webhooks[webhook.cert-manager.io].admissionReviewVersions: v1
      webhooks[webhook.cert-manager.io].clientConfig.caBundle: a certificate
      webhooks[webhook.cert-manager.io].clientConfig.service.name: cert-manager-webhook
      webhooks[webhook.cert-manager.io].clientConfig.service.namespace: cert-manager
      webhooks[webhook.cert-manager.io].clientConfig.service.path: /mutating
      webhooks[webhook.cert-manager.io].rules[*.cert-manager.io]: [CREATE, UPDATE]
      webhooks[webhook.cert-manager.io].sideEffects: None
    Namespace cert-manager: {"labels[name]": cert-manager}
    Service cert-manager/cert-manager:
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      ports[main].port: 9402
      ports[main].targetPort: 9402
      selector[app.kubernetes.io/name]: cert-manager
    Service cert-manager/cert-manager-webhook:
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      ports[main].port: 443
      ports[main].targetPort: 443
      selector[app.kubernetes.io/name]: cert-manager-webhook
    ValidatingWebhookConfiguration cert-manager-webhook:
      labels[app.kubernetes.io/instance]: cert-manager
      labels[app.kubernetes.io/part-of]: cert-manager
      webhooks[webhook.cert-manager.io].admissionReviewVersions: v1
      webhooks[webhook.cert-manager.io].clientConfig.caBundle: a certificate
      webhooks[webhook.cert-manager.io].clientConfig.service.name: cert-manager-webhook
      webhooks[webhook.cert-manager.io].clientConfig.service.namespace: cert-manager
      webhooks[webhook.cert-manager.io].clientConfig.service.path: /validating
      webhooks[webhook.cert-manager.io].rules[*.cert-manager.io]: [CREATE, UPDATE]
      webhooks[webhook.cert-manager.io].sideEffects: None
  core services:
    Deployment kube-system/coredns:
      affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.labelSelector.matchExpressions[k8s-app].operator: In
      affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.labelSelector.matchExpressions[k8s-app].values: [kube-dns]
      affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].podAffinityTerm.topologyKey: kubernetes.io/hostname
      affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight: 100
      containers[coredns].args[-conf]: /etc/coredns/Corefile
      containers[coredns].livenessProbe.failureThreshold: 5
      containers[coredns].livenessProbe.httpGet.path: /health
      containers[coredns].livenessProbe.httpGet.port: liveness-probe
      containers[coredns].livenessProbe.initialDelaySeconds: 60
      containers[coredns].livenessProbe.timeoutSeconds: 5
      containers[coredns].ports[dns-tcp].containerPort: 53
      containers[coredns].ports[dns].containerPort: 53
      containers[coredns].ports[dns].protocol: UDP
      containers[coredns].ports[liveness-probe].containerPort: 8080
      containers[coredns].ports[metrics].containerPort: 9153
      containers[coredns].ports[readiness-probe].containerPort: 8181
      containers[coredns].readinessProbe.httpGet.path: /ready
      containers[coredns].readinessProbe.httpGet.port: readiness-probe
      containers[coredns].resources.limits.memory: 170Mi
      containers[coredns].resources.requests.cpu: 100m
      containers[coredns].resources.requests.memory: 70Mi
      containers[coredns].securityContext.allowPrivilegeEscalation: false
      containers[coredns].securityContext.capabilities.add: [NET_BIND_SERVICE]
      containers[coredns].securityContext.capabilities.drop: [ALL]
      containers[coredns].securityContext.readOnlyRootFilesystem: true
      containers[coredns].volumeMounts[/etc/coredns].name: config-volume
      containers[coredns].volumeMounts[/etc/coredns].readOnly: true
      dnsPolicy: Default
      labels[k8s-app]: kube-dns
      nodeSelector[kubernetes.io/os]: linux
      priorityClassName: system-cluster-critical
      replicas: 2
      selector.matchLabels.k8s-app: kube-dns
      serviceAccountName: coredns
      strategy.rollingUpdate.maxUnavailable: 1
      template.labels[k8s-app]: kube-dns
      tolerations[CriticalAddonsOnly].operator: Exists
      tolerations[node-role.kubernetes.io/control-plane NoSchedule]: "{}"
      volumes[config-volume].configMap.items[Corefile].path: Corefile
      volumes[config-volume].configMap.name: coredns
    Service default/kubernetes:
      labels[component]: apiserver
      labels[provider]: kubernetes
      ports[https].port: 443
      ports[https].targetPort: 6443
    Service kube-system/kube-dns:
      annotations[prometheus.io/port]: '9153'
      annotations[prometheus.io/scrape]: 'true'
      labels[k8s-app]: kube-dns
      labels[kubernetes.io/cluster-service]: 'true'
      labels[kubernetes.io/name]: CoreDNS
      ports[dns-tcp].port: 53
      ports[dns-tcp].targetPort: 53
      ports[dns].port: 53
      ports[dns].protocol: UDP
      ports[dns].targetPort: 53
      ports[metrics].port: 9153
      ports[metrics].targetPort: 9153
      selector.k8s-app: kube-dns
  monitoring:
    CustomResourceDefinition alertmanagers.monitoring.coreos.com: {names.kind: Alertmanager, subresources.status: "{}"}
    CustomResourceDefinition podmonitors.monitoring.coreos.com: {names.kind: PodMonitor, subresources.status: "{}"}
    CustomResourceDefinition probes.monitoring.coreos.com: {names.kind: Probe, subresources.status: "{}"}
    CustomResourceDefinition prometheuses.monitoring.coreos.com: {names.kind: Prometheus, subresources.status: "{}"}
    CustomResourceDefinition prometheusrules.monitoring.coreos.com: {names.kind: PrometheusRule, subresources.status: "{}"}
    CustomResourceDefinition scrapeconfigs.monitoring.coreos.com: {names.kind: ScrapeConfig, subresources.status: "{}"}
    CustomResourceDefinition servicemonitors.monitoring.coreos.com: {names.kind: ServiceMonitor, subresources.status: "{}"}
    DaemonSet monitoring/node-exporter:
      containers[node-exporter].resources.requests.cpu: 10m
      containers[node-exporter].resources.requests.memory: 32Mi
      hostNetwork: true
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      priorityClassName: system-node-critical
      selector.matchLabels[app.kubernetes.io/name]: node-exporter
      serviceAccountName: node-exporter
      template.labels[app.kubernetes.io/name]: node-exporter
      tolerations[*].operator: Exists
    Deployment monitoring/grafana:
      containers[dashboards].resources.requests.cpu: 10m
      containers[dashboards].resources.requests.memory: 32Mi
      containers[grafana].resources.requests.cpu: 10m
      containers[grafana].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      selector.matchLabels[app.kubernetes.io/name]: grafana
      serviceAccountName: grafana
      template.labels[app.kubernetes.io/name]: grafana
    Deployment monitoring/kube-state-metrics:
      containers[kube-state-metrics].resources.requests.cpu: 10m
      containers[kube-state-metrics].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      selector.matchLabels[app.kubernetes.io/name]: kube-state-metrics
      serviceAccountName: kube-state-metrics
      template.labels[app.kubernetes.io/name]: kube-state-metrics
    Deployment monitoring/prometheus-operator:
      containers[operator].resources.requests.cpu: 10m
      containers[operator].resources.requests.memory: 32Mi
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      selector.matchLabels[app.kubernetes.io/name]: prometheus-operator
      serviceAccountName: prometheus-operator
      template.labels[app.kubernetes.io/name]: prometheus-operator
    Namespace monitoring:
      labels[name]: monitoring
      labels[pod-security.kubernetes.io/enforce]: privileged
    Service monitoring/grafana:
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      ports[main].port: 80
      ports[main].targetPort: 80
      selector[app.kubernetes.io/name]: grafana
    Service monitoring/kube-state-metrics:
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      ports[main].port: 8080
      ports[main].targetPort: 8080
      selector[app.kubernetes.io/name]: kube-state-metrics
    Service monitoring/node-exporter:
      clusterIP: None
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      ports[main].port: 9100
      ports[main].targetPort: 9100
      selector[app.kubernetes.io/name]: node-exporter
    Service monitoring/prometheus-operated:
      clusterIP: None
      ports[main].port: 9090
      ports[main].targetPort: 9090
      selector[app.kubernetes.io/name]: prometheus-main
    Service monitoring/prometheus-operator:
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      ports[main].port: 443
      ports[main].targetPort: 443
      selector[app.kubernetes.io/name]: prometheus-operator
    StatefulSet monitoring/prometheus-main:
      containers[prometheus].resources.requests.cpu: 10m
      containers[prometheus].resources.requests.memory: 32Mi
      replicas: 2
      selector.matchLabels[app.kubernetes.io/name]: prometheus-main
      serviceAccountName: prometheus-main
      serviceName: prometheus-main
      template.labels[app.kubernetes.io/name]: prometheus-main
    ValidatingWebhookConfiguration kube-prometheus-stack-admission:
      labels[app.kubernetes.io/instance]: kube-prometheus-stack
      labels[app.kubernetes.io/part-of]: kube-prometheus-stack
      webhooks[rules.monitoring.coreos.com].admissionReviewVersions: v1
      webhooks[rules.monitoring.coreos.com].clientConfig.service.name: prometheus-operator
      webhooks[rules.monitoring.coreos.com].clientConfig.service.namespace: monitoring
      webhooks[rules.monitoring.coreos.com].clientConfig.service.path: /validating
      webhooks[rules.monitoring.coreos.com].rules[prometheusrules.monitoring.coreos.com]: [CREATE, UPDATE]
      webhooks[rules.monitoring.coreos.com].sideEffects: None
  volume snapshots:
    CustomResourceDefinition volumesnapshotclasses.snapshot.storage.k8s.io:
      annotations[api-approved.kubernetes.io]: "unapproved, lab fixture"
      names.kind: VolumeSnapshotClass
      subresources.status: "{}"
    CustomResourceDefinition volumesnapshotcontents.snapshot.storage.k8s.io:
      annotations[api-approved.kubernetes.io]: "unapproved, lab fixture"
      names.kind: VolumeSnapshotContent
      subresources.status: "{}"
    CustomResourceDefinition volumesnapshots.snapshot.storage.k8s.io:
      annotations[api-approved.kubernetes.io]: "unapproved, lab fixture"
      names.kind: VolumeSnapshot
      subresources.status: "{}"
