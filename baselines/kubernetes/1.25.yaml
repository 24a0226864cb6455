# Recorded from kube-apiserver v1.25.3 with default flags.
schema: 1
name: kubernetes-1.25
stock: recorded
kubernetes: v1.25
admission:
  mutating:
  - NamespaceLifecycle
  - LimitRanger
  - ServiceAccount
  - TaintNodesByCondition
  - Priority
  - DefaultTolerationSeconds
  - DefaultStorageClass
  - StorageObjectInUseProtection
  - RuntimeClass
  - DefaultIngressClass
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
  - CertificateSubjectRestriction
  - ValidatingAdmissionWebhook
  - ResourceQuota
stages:
- name: api-server
  apis:
  - admissionregistration.k8s.io/v1
  - apiextensions.k8s.io/v1
  - apiregistration.k8s.io/v1
  - apps/v1
  - authentication.k8s.io/v1
  - authorization.k8s.io/v1
  - autoscaling/v1
  - autoscaling/v2
  - autoscaling/v2beta2
  - batch/v1
  - certificates.k8s.io/v1
  - coordination.k8s.io/v1
  - discovery.k8s.io/v1
  - events.k8s.io/v1
  - flowcontrol.apiserver.k8s.io/v1beta1
  - flowcontrol.apiserver.k8s.io/v1beta2
  - networking.k8s.io/v1
  - node.k8s.io/v1
  - policy/v1
  - rbac.authorization.k8s.io/v1
  - scheduling.k8s.io/v1
  - storage.k8s.io/v1
  - storage.k8s.io/v1beta1
  - v1
