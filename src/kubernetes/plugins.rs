//! What admission plugins do, in words that follow "it" or "nothing".

const PURPOSES: [(&str, &str); 18] = [
    ("AlwaysPullImages", "makes every new pod pull its images"),
    ("DefaultIngressClass", "gives a new Ingress the default class"),
    ("DefaultStorageClass", "gives a new volume claim the default storage class"),
    ("DefaultTolerationSeconds", "lets pods stay five minutes on a node that is not ready"),
    ("DenyServiceExternalIPs", "refuses new uses of a Service's externalIPs"),
    ("EventRateLimit", "limits how fast events are written"),
    ("ImagePolicyWebhook", "asks a backend whether a pod's images are allowed"),
    ("LimitRanger", "applies a namespace's LimitRanges"),
    ("MutatingAdmissionWebhook", "calls mutating webhooks"),
    ("NamespaceLifecycle", "refuses new objects in a namespace that is being deleted"),
    ("NodeRestriction", "limits each kubelet to its own node and pods"),
    ("PodNodeSelector", "applies a namespace's node selector to its pods"),
    ("PodSecurity", "enforces the Pod Security Standards"),
    ("Priority", "gives pods the priority of their class"),
    ("ResourceQuota", "enforces resource quotas"),
    ("ServiceAccount", "gives pods their service account's token"),
    ("ValidatingAdmissionPolicy", "enforces ValidatingAdmissionPolicies"),
    ("ValidatingAdmissionWebhook", "calls validating webhooks"),
];

pub(crate) fn plugin_purpose(plugin: &str) -> Option<&'static str> {
    PURPOSES.iter().find(|(name, _)| *name == plugin).map(|(_, purpose)| *purpose)
}
