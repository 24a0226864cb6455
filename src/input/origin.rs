//! Which pod or container wrote a record, as far as a prefix, a label or a section heading tells.

/// Components whose logs are often collected with the apiserver's.
const OTHER_COMPONENTS: [&str; 9] = [
    "scheduler",
    "controller-manager",
    "metrics-server",
    "kube-proxy",
    "kubelet",
    "etcd",
    "coredns",
    "authenticator",
    "audit",
];
/// What follows `apiserver-` in the names of its sidecars and operators, as in `kube-apiserver-cert-syncer`.
const COMPANION_SUFFIXES: [&str; 9] = [
    "operator",
    "watcher",
    "cert-syncer",
    "cert-regeneration",
    "check-endpoints",
    "insecure-readyz",
    "startup-monitor",
    "guard",
    "proxy",
];
/// What precedes `apiserver` in the names of extension apiservers, as in `calico-apiserver`.
const EXTENSION_PREFIXES: [&str; 5] = ["openshift-", "oauth-", "calico-", "tigera-", "metrics-"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    /// The cluster, if a cloud's export names it.
    pub cluster: String,
    /// The pod, log stream or host.
    pub instance: String,
    /// The container, unit or category.
    pub component: String,
}

impl Origin {
    pub fn new(instance: &str, component: &str) -> Self {
        Self { instance: instance.to_owned(), component: component.to_owned(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.cluster.is_empty() && self.instance.is_empty() && self.component.is_empty()
    }

    /// Which program the names point to. If both a pod and a container are named, the container decides.
    pub fn named_program(&self) -> NamedProgram {
        if self.names_container() {
            return NamedProgram::for_container(&self.instance, &self.component);
        }
        NamedProgram::for_pod_or_file(if self.instance.is_empty() { &self.component } else { &self.instance })
    }

    /// Whether `component` is surely a container's name. A single name may be that of a pod or a file.
    pub fn names_container(&self) -> bool {
        !self.instance.is_empty() && !self.component.is_empty() && self.instance != self.component
    }

    pub fn is_apiserver(&self) -> bool {
        self.named_program() == NamedProgram::Apiserver
    }

    pub fn is_other_component(&self) -> bool {
        names_other_component(&self.component)
    }

    /// Whether this is an audit stream. Records in one are only quotations from objects.
    pub fn is_audit(&self) -> bool {
        !self.is_apiserver() && (names_audit_log(&self.instance) || names_audit_log(&self.component))
    }
}

/// The program that a file's, pod's or container's name points to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum NamedProgram {
    Apiserver,
    /// A sidecar, an operator or an extension apiserver. These may quote the apiserver, or log the same
    /// messages.
    RelatedProgram,
    #[default]
    Other,
}

impl NamedProgram {
    /// A container's or unit's name must be the apiserver's exactly.
    pub fn for_container(pod: &str, container: &str) -> Self {
        let name = container.rsplit('/').next().unwrap_or(container).trim_end_matches(".service");
        // Docker's name is `k8s_<container>_<pod>_…`.
        let name = name.strip_prefix("k8s_").and_then(|rest| rest.split('_').next()).unwrap_or(name);
        match name {
            // Any application may have a container of this name, so the pod's name decides.
            "apiserver" => Self::for_pod_or_file(pod),
            "kube-apiserver" | "kube_apiserver" => Self::Apiserver,
            _ if name.ends_with(".daemon-apiserver") => Self::Apiserver,
            _ if names_related_program(name) => Self::RelatedProgram,
            _ => Self::Other,
        }
    }

    /// A pod's or a file's name may have more after the apiserver's, as in `kube-apiserver-node1`.
    pub fn for_pod_or_file(name: &str) -> Self {
        let Some((before, _)) = name.split_once("apiserver") else { return Self::Other };
        let is_own = before.is_empty()
            || ["kube-", "kube_", "kube", "daemon-"].iter().any(|lead| before.ends_with(lead));
        if names_related_program(name) {
            Self::RelatedProgram
        } else if is_own {
            Self::Apiserver
        } else {
            Self::Other
        }
    }
}

fn names_related_program(name: &str) -> bool {
    let Some((before, after)) = name.rsplit_once("apiserver") else { return false };
    let is_companion = |rest: &str| COMPANION_SUFFIXES.iter().any(|companion| rest.starts_with(companion));
    after.strip_prefix('-').is_some_and(is_companion)
        || EXTENSION_PREFIXES.iter().any(|lead| before.ends_with(lead))
        || names_audit_log(name)
}

/// Whether this is an audit log's name. EKS has `kube-apiserver-audit-<hex id>`, but
/// `kube-apiserver-audit-cp-1` is a pod on the node `audit-cp-1`.
fn names_audit_log(name: &str) -> bool {
    let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let after = name.split_once("apiserver-audit").and_then(|(_, after)| after.split('.').next());
    name.starts_with("kube-audit") || after.is_some_and(|after| is_id(after.trim_start_matches('-')))
}

pub(super) fn names_other_component(name: &str) -> bool {
    if name.contains("apiserver") {
        names_related_program(name)
    } else {
        OTHER_COMPONENTS.iter().any(|neighbour| name.contains(neighbour))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pods_name_may_go_on_but_not_as_a_companions_does() {
        for (name, expected) in [
            ("kube-apiserver-cp-1", NamedProgram::Apiserver),
            ("kube-apiserver-audit-cp-1", NamedProgram::Apiserver),
            ("kube-apiserver-cert-node", NamedProgram::Apiserver),
            ("apiserver.log", NamedProgram::Apiserver),
            ("kube-apiserver-audit-0f3a", NamedProgram::RelatedProgram),
            ("kube-apiserver-audit.log", NamedProgram::RelatedProgram),
            ("kube-apiserver-operator-5d7c", NamedProgram::RelatedProgram),
            ("apiserver-watcher-m0", NamedProgram::RelatedProgram),
            ("openshift-apiserver", NamedProgram::RelatedProgram),
            ("wardle-apiserver", NamedProgram::Other),
            ("etcd", NamedProgram::Other),
        ] {
            assert_eq!(NamedProgram::for_pod_or_file(name), expected, "{name}");
        }
    }

    #[test]
    fn a_containers_name_is_exact_and_outranks_its_pods() {
        for (pod, container, expected) in [
            ("kube-apiserver-proxy-1", "kube-apiserver", NamedProgram::Apiserver),
            ("cp-1", "snap.microk8s.daemon-apiserver.service", NamedProgram::Apiserver),
            ("cp-1", "/k8s_kube-apiserver_kube-apiserver-cp-1_kube-system_0f3a_0", NamedProgram::Apiserver),
            ("kube-apiserver-cp-1", "kube-apiserver-cert-syncer", NamedProgram::RelatedProgram),
            ("calico-apiserver-5d7c", "apiserver", NamedProgram::RelatedProgram),
            ("kube-apiserver-cp-1", "kube-apiserver-sidecar", NamedProgram::Other),
            ("shop-api-5d7c", "apiserver", NamedProgram::Other),
            ("apiserver-5d7c", "apiserver", NamedProgram::Apiserver),
            ("kube-apiserver-cp-1", "setup", NamedProgram::Other),
        ] {
            assert_eq!(Origin::new(pod, container).named_program(), expected, "{container}");
        }
    }
}
